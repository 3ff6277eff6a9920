"""The report in Firefox, driven by Mozilla's own client. Playwright needs a patched build."""

import pandas as pd
import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(find_browser, downloads, tmp_path_factory):
    folder = tmp_path_factory.mktemp("firefox")
    client = Marionette(
        bin=find_browser("firefox-esr", "firefox"),
        port=0,
        headless=True,
        workspace=str(folder),
        gecko_log=str(folder / "gecko.log"),
        prefs={"browser.download.folderList": 2, "browser.download.dir": str(downloads)},
    )
    try:
        client.start_session()
        client.set_window_rect(width=1280, height=900)
        yield client
    finally:
        client.cleanup()


@pytest.fixture
def page(firefox, report):
    firefox.navigate(report.as_uri())
    Wait(firefox, 60).until(
        lambda _: find(firefox, "[data-state=complete], #failure:not([hidden])")
    )
    yield firefox
    assert texts(firefox, "#failure") == [""]
    assert firefox.execute_script("return window.ran", sandbox=None) is None


def find(page, selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


def texts(page, selector):
    return [each.get_property("textContent") for each in find(page, selector)]


def test_everything_is_drawn_and_the_nodes_line_up(page):
    assert len(find(page, "figure svg")) == len(find(page, "figure")) > 0
    inked = """const canvas = document.querySelector("#map canvas");
        const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return data.some((value) => value > 0 && value < 200);"""
    assert page.execute_script(inked, sandbox=None)
    boxes = [node.rect for node in find(page, "#lines .node")[:8]]
    assert len({round(box["x"] + box["width"] / 2) for box in boxes}) == 1


def test_filters_keyboard_and_download(page, downloads):
    find(page, "#search")[0].send_keys("SAL*")
    assert texts(page, "#lines .node") == ["salty"] * 3
    find(page, "#color option[value=construction]")[0].click()
    find(page, "#legend [title=very]")[0].click()
    assert texts(page, "#legend .note") == ["1"] * 3
    find(page, "#lines .line")[0].send_keys(Keys.ENTER)
    assert texts(page, "#lines .whole p") == ["What a very salty food, I thought"]
    find(page, "#map")[0].send_keys("+")
    Wait(page).until(lambda _: find(page, "#map.zoomed"))

    find(page, "#lines-csv")[0].click()
    saved = downloads / "lines.csv"
    Wait(page, 30).until(lambda _: saved.exists() and saved.stat().st_size)
    assert pd.read_csv(saved)[["node", "construction"]].to_numpy().tolist() == [["salty", "very"]]
