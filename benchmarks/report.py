"""The cost of `analyze` and `report`, and the size and opening time of a 20,000-row report."""

import shutil
import statistics
import tempfile
from pathlib import Path

from common import argument_parser, run_command
from playwright.sync_api import sync_playwright

import spacy_distsem as distsem


def seconds_until_usable(report: Path) -> float:
    """The median time until the map is drawn and the search and review work."""
    times = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(3):
            page = browser.new_page(viewport={"width": 1366, "height": 800})
            page.goto(report.as_uri())
            page.wait_for_selector("body[data-state]")
            times.append(page.evaluate("performance.getEntriesByName('usable')[0].startTime"))
            page.close()
    return statistics.median(times) / 1000


def main():
    data = argument_parser(__doc__).parse_args().data
    hits = distsem.extract(data / "philosophy", query='"a|an|the" @[pos="ADJ"]').value
    hits["construction"] = hits["match"].str.split().str[0].str.lower()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for rows in 3000, 20_000:
            tagged, analysis = folder / f"{rows}.csv", folder / f"analysis{rows}"
            distsem.annotate(hits.sample(rows, random_state=0), output=tagged)
            seconds = run_command("analyze", tagged, "-o", analysis).seconds
            print(f"{rows:,} rows: analyze {seconds:.1f} s")
            for by in "word", "use":
                report = folder / "report.html"
                seconds = run_command("report", tagged, analysis, "--by", by, "-o", report).seconds
                print(
                    f"  report with a map of {by}s: {seconds:.1f} s; "
                    f"{report.stat().st_size / 1e6:.1f} MB, "
                    f"usable after {seconds_until_usable(report):.2f} s"
                )


if __name__ == "__main__":
    main()
