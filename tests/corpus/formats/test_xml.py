import pytest

from spacy_distsem.core.errors import DistsemError
from spacy_distsem.corpus.formats import xml_body, xml_reading

BNC = """<bncDoc xml:id="ZZ1"><teiHeader><fileDesc><titleStmt><title> A  talk </title></titleStmt>
<publicationStmt><date>2007</date></publicationStmt></fileDesc><profileDesc>
<creation date="1991">1991-09</creation><textClass><classCode scheme="DLEE">S conv</classCode>
</textClass></profileDesc></teiHeader><stext type="CONVRSN"><div><u who="PS1">
<s n="1"><w c5="PNP" hw="it" pos="PRON">It </w><w c5="VBZ" hw="be" pos="VERB">is</w><w c5="XX0"
hw="not" pos="ADV">n't </w><pause/><vocal desc="laugh"/><trunc><w c5="UNC" hw="co" pos="UNC">co
</w></trunc><w c5="AJ0-NN1" hw="cold" pos="ADJ">cold</w><c c5="PUN">, </c><mw c5="AV0"><w c5="PRF"
hw="of" pos="PREP">of </w><w c5="NN1" hw="course" pos="SUBST">course</w></mw><unclear/></s>
<s n="2"><w c5="PRP" hw="amid" pos="PREP">amidst </w><w c5="VVG" hw="go" pos="VERB">gon</w><w
c5="TO0" hw="to" pos="PREP">na</w></s></u></div></stext></bncDoc>"""


def tei(body, header=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>{header}</teiHeader>\n'
        f"<text><body>{body}</body></text></TEI>"
    )


def test_bnc(read):
    corpus = read("ZZ1.xml", BNC)
    assert corpus.documents[0].text == "It isn't co cold, of course amidst gonna "
    assert corpus.lemmas.tolist() == "it|be|not|co|cold||of|course|amid|go|to".split("|")
    assert " ".join(corpus.pos.tolist()) == "PRON AUX PART X ADJ PUNCT ADP NOUN ADP VERB PART"
    assert corpus.tags[4] == "AJ0-NN1"
    assert corpus.sentence_offsets.tolist() == [0, 8, 11]
    assert corpus.documents[0].metadata == {
        "id": "ZZ1",
        "title": "A talk",
        "genre": "S conv",
        "year": "1991",
        "mode": "spoken",
        "type": "CONVRSN",
    }


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<head>One</head><p>A cold\n   day.</p><p>Two</p>", "One\n\nA cold day.\n\nTwo"),
        ("<p><hi>C</hi>old<lb/>day &amp; n&#237;ght</p>", "Cold day & níght"),
        ('<p>win-\n <lb break="no"/>\n ter</p>', "winter"),
        ("<p>a <choice>\n<sic>clod</sic>\n<corr>cold</corr></choice>er day</p>", "a colder day"),
        ("<p>a <app><lem>cold</lem><rdg>bold</rdg></app> day</p>", "a cold day"),
        ("<p>a <del>hot </del>day<fw>Page 2</fw><gap><desc>blot</desc></gap></p>", "a day"),
        (
            "<p>A cold<note>Or <hi>cool</hi>.</note> day.</p><p>B</p>",
            "A cold day.\n\nOr cool.\n\nB",
        ),
        ("<lg><l>the cold</l><l>wind</l></lg>", "the cold wind"),
        ("<p>Only <w>one</w> word is marked.</p>", "Only one word is marked."),
    ],
)
def test_tei_running_text(read, body, text):
    corpus = read("a.xml", tei(body))
    assert corpus.documents[0].text.strip() == text
    assert corpus.pos is None


def test_tei_tokens(read):
    corpus = read(
        "a.xml",
        tei(
            '<p><s><w pos="JJ" lemma="cold">Cold</w><w pos="NNS" lemma="day">days</w>\n'
            '<pc pos=".">.</pc></s> <s><pc pos="(" join="right">(</pc>\n<w>del<w norm="de" '
            'pos="IN" '
            'lemma="de"/><w norm="el"/></w> x <w><w pos="VB">do</w><w pos="RB">n\'t</w></w></s></p>'
        ),
    )
    assert corpus.documents[0].text.strip() == "Cold days. (del x don't"
    assert corpus.tokens.tolist() == ["Cold", "days", ".", "(", "del", "x", "do", "n't"]
    assert corpus.pos.tolist() == ["ADJ", "NOUN", "PUNCT", "PUNCT", "ADP", "", "VERB", "ADV"]
    assert corpus.lemmas.tolist()[:2] == ["cold", "day"]
    assert corpus.sentence_offsets.tolist() == [0, 3, 8]


def test_each_text_of_a_tei_corpus_has_its_own_metadata(read):
    header = (
        "<titleStmt><title>Frost</title><author><forename>A</forename><surname>Poet</surname>"
        '</author></titleStmt><publicationStmt><date when="2020"/></publicationStmt><sourceDesc>'
        '<date>1901</date><bibl type="firstEdition"><date when="1899-02-01"/></bibl></sourceDesc>'
    )
    outer = "<teiHeader><titleStmt><title>All</title></titleStmt></teiHeader>"
    texts = f"{tei('<p>One</p>', header)}\n{tei('<p>Two</p>')}"
    corpus = read("a.xml", f"<teiCorpus>{outer}{texts}</teiCorpus>")
    assert [(each.name, each.metadata) for each in corpus.documents] == [
        ("a.xml", {"title": "Frost", "author": "A Poet", "year": "1899"}),
        ("a.xml:3", {}),
    ]


@pytest.mark.parametrize("saved_as", ["latin-1", "utf-8", "utf-16"])
def test_the_bytes_count_for_more_than_a_stale_declaration(read, saved_as):
    text = '<?xml version="1.0" encoding="ISO-8859-1"?>' + tei("<p>café</p>")
    assert read("a.xml", text.encode(saved_as)).tokens.tolist() == ["café"]


@pytest.mark.parametrize("text", [BNC, tei("<p>A cold day.</p><p>And a night.</p>" * 9)])
def test_a_long_file_is_streamed_with_the_same_result(read, monkeypatch, text):
    whole = read("a.xml", text)
    monkeypatch.setattr(xml_reading, "_WHOLE_CHARACTERS", 40)
    monkeypatch.setattr(xml_reading, "_BLOCK_CHARACTERS", 7)
    monkeypatch.setattr(xml_body, "PIECE_TOKENS", 7)
    streamed = read("a.xml", text)
    assert streamed.documents[0].text == whole.documents[0].text
    assert streamed.starts.tolist() == whole.starts.tolist()
    assert streamed.sentence_offsets.tolist() == whole.sentence_offsets.tolist()


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE TEI [<!ENTITY x "expanded">]>',
        '<!DOCTYPE TEI [<!ENTITY x SYSTEM "other.txt">]>',
        '<!DOCTYPE TEI SYSTEM "other.dtd">',
    ],
)
def test_entities_are_neither_expanded_nor_fetched(read, tmp_path, monkeypatch, doctype):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.txt").write_text("fetched")
    (tmp_path / "other.dtd").write_text('<!ENTITY x "fetched">')
    with pytest.raises(
        DistsemError, match=r"a\.xml, line \d: .*ntity 'x' .*not (expanded|defined)"
    ):
        read("a.xml", doctype + tei("<p>A &x;</p>"))


def test_a_doctype_alone_does_no_harm(read):
    assert len(read("a.xml", '<!DOCTYPE TEI SYSTEM "tei.dtd">' + tei("<p>Cold</p>"))) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (tei("<p>Cold</q>"), "line 2: this is not well-formed XML"),
        (tei("<p>Cold&nbsp;day</p>"), "line 2: .* Write the character itself"),
        (tei("<p>Cold</p>")[:-20], "not well-formed"),
        (tei("<hi>" * 300 + "</hi>" * 300), "line 2: .*depth"),
        (tei('<xi:include href="other.xml"/>'), "included files are not opened"),
        ("<TEI><teiHeader/></TEI>", "has no <text>"),
        ("<rss><item>Some cold news</item></rss>", "neither TEI nor BNC-XML"),
    ],
)
def test_bad_xml_is_named(read, text, message):
    with pytest.raises(DistsemError, match=message):
        read("a.xml", text)


RUN = (
    '<w c5="AJ0" hw="café" pos="ADJ">Cafés </w><w c5="NN1" hw="&amp;" pos="SUBST">&amp; </w>'
    '<w c5="NN1" hw="" pos="SUBST">day</w><c c5="PUN">? </c><w c5="X" hw="a" pos="X">a b </w>'
)


@pytest.mark.parametrize(
    "place",
    [
        "{}",
        "<note>{}</note>",
        "<del>{}</del>",
        '<w>a</w>\n<pc>,</pc> <pc>.</pc><w join="right">b</w> <w>c</w><w>d</w>{}',
        "<!-- {} -->",
        "<![CDATA[{}]]>",
        "<choice><sic>{0}</sic><corr>{0}</corr>{0}</choice>",
        '<w c5="X">{}</w>',
        'win-<lb break="no"/>{}',
    ],
)
@pytest.mark.parametrize("file", ["<bncDoc><wtext>{}</wtext></bncDoc>", tei("{}")])
def test_the_shortcut_for_simple_tokens_changes_nothing(read, monkeypatch, place, file):
    def content():
        body = f"<p><s>{RUN * 40}{place.format(RUN)}</s>\n<s>{RUN}</s></p>"
        corpus = read("a.xml", file.format(body))
        layers = corpus.tokens, corpus.lemmas, corpus.tags, corpus.starts, corpus.sentence_offsets
        return corpus.documents[0].text, [layer.tolist() for layer in layers]

    quick = content()
    monkeypatch.setattr(xml_body._RunningText, "add_words", lambda _, rest: next(rest, None))
    assert quick == content()


@pytest.mark.parametrize(
    "readings",
    [
        "<app><rdg>bold</rdg> <lem>cold</lem><wit>A</wit></app>",
        "<app><rdgGrp><rdg>bold</rdg></rdgGrp><rdgGrp><lem>cold</lem><rdg>old</rdg></rdgGrp></app>",
        "<app><rdgGrp><rdg>cold</rdg><rdg>colde</rdg></rdgGrp></app>",
        "<app><rdg><app><lem>x</lem></app></rdg><lem>c<app><rdg>old</rdg></app></lem></app>",
        'cold<app from="#a"><rdg>bold</rdg></app>',
        "<choice><sic>cold</sic><orig>colde</orig></choice>",
        "<choice><orig>x</orig><choice><abbr>c.</abbr><expan>cold</expan></choice></choice>",
    ],
)
def test_exactly_one_reading_is_read(read, readings):
    assert read("a.xml", tei(f"<p>a {readings} day</p>")).tokens.tolist() == ["a", "cold", "day"]


@pytest.mark.parametrize(
    ("date", "year"),
    [
        ('<date notBefore="1601" notAfter="1603"/>', "1601"),
        ('<date to="1603" from="1601-05">early</date>', "1601"),
        ('<date notAfter="1603"/>', "1603"),
        ('<date notBefore="1600" notAfter="1610">about 1605</date>', "1605"),
        ('<date when-iso="0850"/>', "850"),
        ('<date notBefore="-0350"/>', "-350"),
    ],
)
def test_the_year_is_the_texts(read, date, year):
    header = f"<sourceDesc><bibl><date>1987</date></bibl></sourceDesc><creation>{date}</creation>"
    assert read("a.xml", tei("<p>Ice</p>", header)).documents[0].metadata["year"] == year


def test_harmless_slips_pass_and_hide_no_fault(read):
    slips = '<p xml:id="1"><my:hi>Ice</my:hi></p>' * 300
    assert len(read("a.xml", '\n<?xml version="1.0"?>' + tei(slips))) == 300
    for fault in ("<p>Ice</q>", "<p>Ice & snow</p>", "<p>&nbsp;</p>"):
        with pytest.raises(DistsemError, match="not well-formed"):
            read("a.xml", tei(slips + fault + slips))


def test_a_declared_encoding_is_used(read):
    text = '<?xml version="1.0" encoding="ISO-8859-2"?>' + tei("<p>mróz żre</p>")
    assert read("a.xml", text.encode("iso-8859-2")).tokens.tolist() == ["mróz", "żre"]
