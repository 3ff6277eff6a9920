"""The report in Chromium. Every test also fails on a console error or a request."""

from xml.etree import ElementTree

import pandas as pd
import pytest

import spacy_distsem as distsem

LEGEND = "all => all.map(entry => [entry.title, entry.lastChild.textContent])"


@pytest.fixture(scope="module")
def browser(find_browser):
    executable = find_browser("chromium", "chromium-browser", "google-chrome")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def visit(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    page, faults = context.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on(
        "request", lambda request: request.is_navigation_request() or faults.append(request.url)
    )

    def open_page(path):
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-state=complete], #failure:not([hidden])")
        return page

    yield open_page
    ran = page.evaluate("window.ran")
    context.close()
    assert (faults, ran) == ([], None)


def saved(page, button, path):
    with page.expect_download() as download:
        page.locator(button).first.click()
    download.value.save_as(path)
    return path


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def nodes(page):
    return page.locator("#lines .node").all_text_contents()


def drawn_texts(path):
    return {node.text for node in ElementTree.parse(path).iterfind(".//{*}text")}


def test_search_and_selection(visit, report, study, tmp_path):
    page = visit(report)
    tagged = read(study.tagged)
    page.fill("#search", "SAL")
    assert nodes(page) == []
    page.fill("#search", "SAL*")
    assert nodes(page) == ["salty"] * 3
    page.fill("#search", "never a rather s*")
    assert set(nodes(page)) == {word for word in tagged["node"] if word[0] == "s"}
    centres = "nodes => nodes.map(n => n.getBoundingClientRect()).map(b => b.left + b.width / 2)"
    assert len(set(page.eval_on_selector_all("#lines .node", centres))) == 1
    page.click("#clear")

    name = tagged["distsem_class"][0]
    members = tagged.loc[tagged["distsem_class"] == name, "node"].tolist()
    page.locator("#legend button", has_text=name).click()
    assert nodes(page) == members
    assert read(saved(page, "#lines-csv", tmp_path / "lines.csv"))["node"].tolist() == members
    page.click("#clear")
    card = page.locator(".card", has_text=name)
    assert set(card.locator(".node").all_text_contents()) <= set(members)
    card.click()
    assert nodes(page) == members

    page.select_option("#color", "construction")
    assert page.locator("#legend .name").all_text_contents() == ["quite", "rather", "very"]
    assert {"rather", "cold"} <= drawn_texts(saved(page, "#map-svg", tmp_path / "map.svg"))


def test_a_point_shows_its_lines_and_zoom_follows_the_pointer(visit, report, study, tmp_path):
    page = visit(report)
    page.locator("#map").scroll_into_view_if_needed()
    points = pd.read_csv(study.results / "analysis" / "map.csv").set_index("word")
    box = page.locator("#map").bounding_box()
    word = points["y"].idxmax()
    across = (points["x"][word] - points["x"].min()) / (points["x"].max() - points["x"].min())
    x = box["x"] + box["width"] * (0.5 + (across - 0.5) / 1.14)
    y = box["y"] + box["height"] * (0.5 - 0.5 / 1.1)
    page.mouse.move(x, y)
    page.keyboard.down("Control")
    for _ in range(4):
        page.mouse.wheel(0, -150)
    page.keyboard.up("Control")
    page.wait_for_selector("#map.zoomed")
    shown = drawn_texts(saved(page, "#map-svg", tmp_path / "map.svg"))
    assert word in shown
    assert points["y"].idxmin() not in shown
    page.mouse.click(x, y)
    assert nodes(page) == [word] * 3
    page.select_option("#color", "construction")
    page.click("#legend >> text=rather")
    assert nodes(page) == [word]
    page.fill("#search", points["y"].idxmin())
    assert nodes(page) == []


def legend(page):
    return dict(page.eval_on_selector_all("#legend button", LEGEND))


def test_search_and_legend_narrow_one_another(visit, tmp_path):
    rows = [
        ("a very", "large", "house", "booster"),
        ("a very", "large", "town", "booster"),
        ("even", "larger", "than a large one", "comparative"),
        ("more", "careful", "at large", "comparative"),
        ("a very", "cold", "day", "booster"),
    ]
    hits = pd.DataFrame(rows, columns=["left", "node", "right", "construction"])
    distsem.report(hits, output=tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    assert "t-SNE" not in page.inner_text("main")
    page.fill("#search", "large")
    assert (nodes(page), legend(page)) == (["large"] * 2, {"booster": "2", "comparative": "0"})
    page.click("#legend >> text=comparative")
    assert nodes(page) == []
    assert read(saved(page, "#lines-csv", tmp_path / "lines.csv")).empty
    page.fill("#search", "")
    assert nodes(page) == ["larger", "careful"]
    page.select_option("#color", "node")
    assert legend(page) == {"large": "0", "careful": "1", "cold": "0", "larger": "1"}


def test_the_keyboard_opens_lines_and_moves_the_map(visit, report, tmp_path):
    page = visit(report)
    page.focus("#lines-csv")
    for key in "Tab", "ArrowDown", "Enter":
        page.keyboard.press(key)
    assert page.locator("#lines .line:nth-child(2) .whole").count() == 1
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.closest('#lines')") is None

    views = []
    for keys in ["+", "+"], ["ArrowLeft"] * 6, ["0"]:
        for key in keys:
            page.press("#map", key)
        views.append(drawn_texts(saved(page, "#map-svg", tmp_path / "map.svg")))
    assert views[0] != views[1]
    assert len(views[2]) > max(map(len, views[:2]))


@pytest.mark.parametrize("turn", [-200, 200])
def test_the_wheel_scrolls_past_the_map(visit, report, turn):
    page = visit(report)
    page.click("#zoom-in")
    page.hover("#map")
    before = page.evaluate("scrollY")
    page.mouse.wheel(0, turn)
    page.wait_for_function(f"() => (scrollY - {before}) * {turn} > 0")


def test_a_download_without_some_columns_says_so(visit, study, tmp_path):
    distsem.report(study.tagged, output=tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    assert "lacks 2 columns" in page.inner_text("#review-columns")
    reviewed = read(saved(page, "#review-csv", tmp_path / "reviewed.csv"))
    assert reviewed.iloc[:, 0].tolist() == [str(line) for line in range(2, 110)]
    assert len(distsem.annotate(tmp_path / "reviewed.csv", k=3).value) == 108


def test_the_summary_leads_to_each_result(visit, report):
    page = visit(report)
    page.click("#summary .run a")
    assert page.locator(".result:target figure svg").first.is_visible()


def test_review_survives_a_reload_and_teaches(visit, report, study, tmp_path):
    page = visit(report)
    tagged = read(study.tagged).astype({"distsem_stability": float}).groupby("node").first()
    page.click("nav >> text=Review")
    page.wait_for_selector("#answer:focus")
    expected = {}
    for number in range(24):
        word = page.inner_text("#review-line mark")
        if number == 0:
            assert tagged["distsem_stability"][word] == tagged["distsem_stability"].min()
        if number == 5:
            page.keyboard.press("ArrowRight")
            continue
        expected[word] = {1: study.markup, 2: "=odd", 3: "=odd"}.get(number)
        page.keyboard.insert_text("=O" if number == 3 else expected[word] or "")
        page.keyboard.press("Enter")
        expected[word] = expected[word] or tagged["distsem_class"][word]
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Delete")
    del expected[word]

    page = visit(report)
    assert page.inner_text("#review-count") == "22 rows reviewed"
    assert page.inner_text("#review-place") == "6 of 108"
    path = saved(page, "#review-csv", tmp_path / "reviewed.csv")
    reviewed = read(path)
    assert reviewed["id"].tolist() == study.hits["id"].tolist()
    assert not reviewed.map(lambda cell: cell.startswith("=")).any(axis=None)
    coded = reviewed[reviewed["label"] != ""]
    assert dict(zip(coded["node"], coded["label"].str.lstrip("'"), strict=True)) == expected

    taught = distsem.teach(path, output=tmp_path / "classes")
    assert taught.figures["coded_rows"] == 22
    assert set(taught.value.labels) == set(expected.values())
    distsem.annotate(path, classes=tmp_path / "classes", output=tmp_path / "again.csv")
    distsem.report([tmp_path / "classes", tmp_path / "again.csv"], output=tmp_path / "again.html")
    page = visit(tmp_path / "again.html")
    assert page.input_value("#queue") == "Suggested by teach"
    assert page.inner_text("#review-line mark") == taught.tables["suggestions"]["node"][0]
    assert study.markup in page.locator(".card h3").all_text_contents()


def test_markup_stays_text_and_everything_downloads(visit, report, study, tmp_path):
    page = visit(report)
    assert page.inner_text("h1") == page.title() == study.markup
    assert study.tagged.name in page.inner_text("#summary")
    page.select_option("#color", study.hits.columns[5])
    assert page.locator("#legend .name").all_text_contents() == [study.markup, "__proto__", "plain"]
    page.locator("#lines .line").first.click()
    assert study.markup in page.inner_text("#lines .whole")
    assert (page.locator("script").count(), page.locator("img").count()) == (3, 0)

    assert page.locator("figure svg").count() == page.locator("figure").count() == 4
    figure = saved(
        page, "figure:has-text('Classes against construction') button", tmp_path / "a.svg"
    )
    assert drawn_texts(figure) == drawn_texts(study.results / "analysis/residuals_construction.svg")
    table = saved(page, ".table:has(summary:has-text('Residuals')) > button", tmp_path / "a.csv")
    written = pd.read_csv(study.results / "analysis/residuals.csv")
    pd.testing.assert_frame_equal(pd.read_csv(table), written, check_dtype=False)

    page.set_viewport_size({"width": 375, "height": 700})
    page.wait_for_function("document.documentElement.scrollWidth <= 375")


def test_markup_in_a_corpus_stays_text(visit, study, tmp_path):
    (tmp_path / "a.txt").write_text(f"Then {study.markup} it grew very cold <!-- outside.\n" * 3)
    hits = distsem.extract(tmp_path / "a.txt", query='"very" @[]', output=tmp_path / "hits.csv")
    distsem.report(hits, output=tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    assert nodes(page) == ["cold"] * 3
    assert "onerror=window.ran=1> it grew" in page.inner_text("#results td.left")
    assert page.locator("script").count() == 3
