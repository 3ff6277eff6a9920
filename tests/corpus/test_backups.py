from spacy_distsem.corpus.sources import corpus_files


def test_backups_are_not_counted_twice_unless_named(tmp_path):
    for name in ("a.txt", "a.txt~", "a.txt.bak", "A.BAK", "#a.txt#"):
        (tmp_path / name).write_text("It is very cold.")
    (tmp_path / "~WRL0001.tmp").write_bytes(b"\0\1\2")
    files, (doubt,) = corpus_files([tmp_path])
    assert [file.name for file in files] == ["a.txt"]
    assert doubt.count("a backup copy") == 4
    assert len(corpus_files([tmp_path / "a.txt~"])[0]) == 1
