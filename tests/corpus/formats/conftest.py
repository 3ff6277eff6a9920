import pytest

from spacy_distsem.corpus.sources import open_corpus


@pytest.fixture
def read(tmp_path):
    """Save text or bytes under a name, and read the file as a corpus."""

    def run(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return open_corpus(path, **options).read()

    return run
