"""The page of `info --html`, in headless Chromium."""

import importlib.util
import json
import os
import shutil

import pytest

from report_support import dataset_of, sample_games, with_random_scores
from support import run

# Each name, and how the page must show it.
NAMES = {
    "<script>alert(1)</script>.pgn": "<script>alert(1)</script>.pgn",
    "\"><img src=x onerror='alert(2)'>&amp;{0}": "\"><img src=x onerror='alert(2)'>&amp;{0}",
    os.fsdecode(b"bell\x07\nbroken\xff\xe2\x80\xae"): "bell\\x07\\x0abroken\\xff\\xe2\\x80\\xae",
    "W" * 250: "W" * 250,
}
TITLE = "<b>&'.h5"


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver") and importlib.util.find_spec("selenium")):
        give_up = pytest.fail if os.environ.get("FORKSCAN_NEEDS_BROWSER") else pytest.skip
        give_up("Chromium, its driver or Selenium is absent")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    # As root it starts only without its sandbox. With the last two it can reach no host.
    for flag in ("headless=new", "no-sandbox", "disable-gpu", "disable-dev-shm-usage", "disable-background-networking",
                 "disable-component-update", "no-proxy-server", "host-resolver-rules=MAP * ~NOTFOUND"):  # fmt: skip
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(
        service=webdriver.chrome.service.Service(shutil.which("chromedriver")), options=options
    ) as it:
        yield it


@pytest.fixture(scope="module")
def page(sample_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    games = sample_games(sample_file)
    (folder / "in/<script>alert(1)<").mkdir(parents=True)
    ruined = with_random_scores(games[:100])
    sources = dict(zip(NAMES, [ruined, games[100:140], games[100:130], games[100:120]], strict=True))
    dataset = dataset_of(folder, sources, "--prove", "--fen-column", "</dd><i>", output=TITLE, tactics="winning")
    run("info", dataset, "--html", folder / "page.html")
    return folder / "page.html"


def visit(browser, page, width):
    metrics = {"width": width, "height": 740, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.get("about:blank")
    browser.get_log("performance")
    browser.get(page.as_uri())
    browser.execute_script("document.querySelectorAll('details').forEach(details => details.open = true)")


def each(browser, selector, expression):
    return browser.execute_script(
        f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector
    )


def test_it_asks_for_nothing_and_logs_nothing(browser, page):
    visit(browser, page, 1280)
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
    assert [url for url in asked if not url.startswith("data:")] == [page.as_uri()]
    assert browser.get_log("browser") == []
    ids = each(browser, "[id]", "'#' + e.id")
    assert len(ids) == len(set(ids))
    assert set(each(browser, "a", "e.getAttribute('href')")) == set(ids)


@pytest.mark.parametrize("width", [360, 700, 1280])
def test_it_fits_and_the_findings_come_first(browser, page, width):
    visit(browser, page, width)
    assert each(browser, "html", "e.scrollWidth - e.clientWidth") == [0]
    assert set(each(browser, "figure, .card, .finding, details", "e.scrollWidth - e.clientWidth")) == {0}
    assert each(browser, "h2", "e.innerText")[0] == "Findings (3)"
    first = browser.find_element("css selector", ".finding")
    assert first.is_displayed() and first.rect["y"] + first.rect["height"] < 740
    assert "its scores do not follow its results" in first.text
    # The dataset and each source have five charts, whose letters are large enough to read.
    assert len(each(browser, ".chart", "1")) == 5 * (1 + len(NAMES))
    assert min(each(browser, ".chart text", "e.getScreenCTM().a ** 2 + e.getScreenCTM().b ** 2")) > 0.8


def test_names_and_options_stay_text(browser, page):
    visit(browser, page, 1280)
    assert each(browser, "script, img, [onerror], dl i, h1 b", "e.outerHTML") == []
    assert browser.title == f"{TITLE}: forkscan report"
    facts = each(browser, "dd", "e.innerText")
    assert {f"{shown} (marlin)" for shown in NAMES.values()} <= set(facts)
    assert any("</dd><i>" in fact for fact in facts)
    assert each(browser, ".finding h3", "e.innerText")[0].startswith("<script>alert(1)</script>.pgn: ")
