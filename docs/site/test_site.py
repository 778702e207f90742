"""The built site, opened from its files in Chromium with the network blocked: `make site-test`."""

import json
import os
import re
import shutil
from pathlib import Path
from urllib.parse import quote, unquote, urldefrag, urlparse

import pytest
from playwright.sync_api import sync_playwright
from scipy import stats

import replicate as rb

ROOT = Path(__file__).parents[2]
SITE = ROOT / "site"
PAGES = sorted(
    path.relative_to(SITE).as_posix() for path in SITE.rglob("*.html") if path.name != "index.html"
)
REPORT = "docs/replication.html"
NOTEBOOKS = sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))


@pytest.fixture(scope="session")
def browser():
    names = os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.exit(
            "Install Chromium, as with `apt install chromium`, or set CHROMIUM to its path", 1
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open a page. The test fails if that logs an error or asks for anything but a file."""
    contexts, faults = [], []

    def visit(name, width=1280, **options):
        viewport = {"width": width, "height": 800}
        contexts.append(browser.new_context(viewport=viewport, offline=True, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        page.goto(f"{SITE.as_uri()}/{name}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


def each(page, selector, expression):
    return page.locator(selector).evaluate_all(f"all => all.map(e => {expression})")


def test_the_site_opens_on_the_readme(visit):
    visit("index.html").wait_for_url("**/README.html")


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_its_window_and_on_a_laptop_nothing_in_it_scrolls(visit, name):
    page = visit(name)
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    for width in 390, 768, 1280, 1366, 1600, 1920:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, width
        if width >= 1280:
            boxes = "article :is(pre, .table-wrapper, div.math, .cell_output)"
            cut = each(page, boxes, "e.scrollWidth > e.clientWidth + 1 && e.innerText.slice(0, 60)")
            assert not any(cut), (width, list(filter(None, cut)))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_every_formula_is_typeset(visit, name):
    cells = json.loads((ROOT / "notebooks" / f"{name}.ipynb").read_text("utf-8"))["cells"]
    prose = "".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    written = [tex for _, tex in re.findall(r"(\$\$?)(.+?)\1", prose)]
    page = visit(f"notebooks/{name}.html")
    assert each(page, "article .math svg", "e.ariaLabel") == written
    assert min(each(page, "article .math svg", "e.getBBox().width")) > 0
    assert not re.search(r"\\[a-z]{2}|\$", "".join(each(page, "article p", "e.innerText")))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_downloads_as_a_notebook(visit, name):
    page = visit(f"notebooks/{name}.html")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this notebook").click()
    assert download.value.suggested_filename == f"{name}.ipynb"
    assert download.value.path().read_bytes() == (ROOT / "notebooks" / f"{name}.ipynb").read_bytes()


@pytest.mark.parametrize("name", PAGES)
def test_every_link_arrives_and_every_figure_is_described_and_can_be_enlarged(visit, name):
    page = visit(name)
    for link in set(each(page, "article a[href]", "e.href")):
        address, place = urldefrag(link)
        if address.startswith("file:"):
            file = Path(unquote(urlparse(address).path))
            assert file.exists(), link
            assert not place or f'id="{unquote(place)}"' in file.read_text("utf-8"), link
    for alt, loaded, linked in each(
        page, "article img", "[e.alt, e.naturalWidth, e.parentNode.href == e.src]"
    ):
        assert len(alt.split()) > 3, alt
        assert loaded
        assert linked


@pytest.mark.parametrize("window", [390, 1366])
def test_a_click_enlarges_a_figure_and_escape_returns(visit, window):
    page = visit("notebooks/location_scale.html", window)
    figure, enlarged = page.locator("article a > img").first, page.locator("#enlarged img")
    figure.click()
    assert enlarged.bounding_box()["width"] > max(0.95 * window, figure.bounding_box()["width"])
    page.keyboard.press("Escape")
    enlarged.wait_for(state="hidden")


def test_a_cross_leads_to_its_cause(visit):
    page = visit(REPORT)
    assert page.locator("td:has-text('✗')").count() == page.locator("td a.cause").count() > 26
    page.locator("td:has-text('9.97e-8') a.cause").click()
    assert "a wrong power of ten" in page.locator("tr:has(:target)").inner_text()


def test_an_equation_leads_to_its_function(visit):
    page = visit("docs/equations.html")
    assert all(each(page, "article td:nth-child(3)", "!!e.querySelector('a')"))
    page.get_by_role("link", name="log_beta_predictive").click()
    assert "def log_beta_predictive" in page.locator("section:has(> :target)").inner_text()


@pytest.mark.parametrize(
    ("words", "place"),
    [
        ("Proposition 7", "propositions.html#proposition-7"),
        ("Proposition 4", "propositions.html#propositions-3-to-5"),
        ("Table 3", "replication.html#table-3"),
        ("Example 3", "location_scale.html"),
        ("rb.assess", "reference.html#replicate.assess"),
        ("assess", "reference.html#replicate.assess"),
    ],
)
def test_a_search_finds_the_heading_or_the_entry_first(visit, words, place):
    page = visit(f"search.html?q={quote(words)}")
    assert place in page.locator("ul.search a").first.get_attribute("href")


def test_a_command_can_be_copied(visit):
    page = visit("README.html", permissions=["clipboard-read", "clipboard-write"])
    page.locator(".highlight-console .copybtn").first.click(force=True)
    copied = page.evaluate("navigator.clipboard.readText()")
    assert re.fullmatch(r"python -m replicate check .*", copied.strip())


# ---- The figure that moves


def reading(page):
    return dict(each(page, "[data-shows]", "[e.dataset.shows, e.textContent]"))


def assert_is_the_librarys(shown):
    model, prior = (
        rb.NormalLocation(20, float(shown["mean"]), sd=1),
        stats.norm(0.5, float(shown["width"])),
    )
    check, belief, value = model.check_prior(prior), model.update(prior), model.mean - 0.5
    bounds = belief.evidence_bounds(value, 0.1).ratio
    right = {
        "tail": check.tail_probability,
        "worst": check.worst_case,
        "value": value,
        "ratio": belief.ratio(value),
        "lowest": bounds.lower,
        "highest": bounds.upper,
    }
    assert {key: float(shown[key].replace(",", "")) for key in right} == pytest.approx(
        right, 0.005, 0
    )
    assert shown["verdict"].startswith("Conflict") == check.conflicts()
    assert shown["verdict"].endswith("robust.") == (check.worst_case <= 11)


def test_the_presets_show_the_thesis_and_its_condition(visit):
    page, verdicts = visit(REPORT), []
    for button in page.locator("#moving-figure button").all():
        button.click()
        assert_is_the_librarys(reading(page))
        verdicts.append(reading(page)["verdict"])
    assert verdicts == [
        "No conflict, and robust.",
        "Conflict, and fragile.",
        "No conflict, yet fragile.",
    ]


def test_the_keyboard_reaches_every_width_and_the_means_at_both_ends(visit):
    page, seen = visit(REPORT), set()
    mean, width = page.locator("#moving-figure input").all()
    for key in "Home", "PageUp", "PageUp", "PageUp", "ArrowRight", "PageUp", "PageUp", "End":
        mean.press(key)
        for step in "Home", *["ArrowRight"] * 10:
            width.press(step)
            assert_is_the_librarys(shown := reading(page))
            seen.add((shown["mean"], shown["width"]))
    assert len(seen) == 8 * 11


@pytest.mark.parametrize("window", [390, 1280])
def test_dragging_moves_the_mean_and_the_drawing_follows(visit, window):
    page = visit(REPORT, window)
    handle = page.locator("#moving-figure .handle")
    handle.hover()
    page.mouse.down()
    tick = page.locator("#moving-figure text", has_text=re.compile("^4$")).first.bounding_box()
    page.mouse.move(tick["x"] + tick["width"] / 2, tick["y"], steps=3)
    assert reading(page)["mean"] == "4"
    assert_is_the_librarys(reading(page))

    one = float(page.locator("#moving-figure .guide").get_attribute("y1"))
    hundred = (
        float(page.locator("#moving-figure text", has_text=re.compile("^100$")).get_attribute("y"))
        - 4
    )
    [top] = each(page, "#moving-figure .ratio", "e.getBBox().y")
    worst = float(reading(page)["worst"].replace(",", ""))
    assert 100 ** ((one - top) / (one - hundred)) == pytest.approx(worst, rel=0.02)


def test_without_scripts_a_still_takes_its_place(visit):
    page = visit(REPORT, java_script_enabled=False)
    assert page.locator("#moving-figure img").count() == 2
    assert page.locator("#moving-figure input").count() == 0
