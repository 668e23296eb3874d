"""The regression run: every chapter through papermill, the build, and the pages in a browser."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from lupi.cli import main
from lupi.datasets.files import find
from lupi.replication.book.execute import statuses
from lupi.replication.book.manuscript import MANUSCRIPT, chapters
from lupi.replication.claims import scoreboard
from lupi.replication.studies import STUDIES, load_study

PROSE = sorted(path.stem for path in MANUSCRIPT.glob("book/*.md"))
PAGES = [f"book/{name}" for name in PROSE] + [f"notebooks/{path.stem}" for path in chapters()]
PHONE = {"width": 375, "height": 740}
RAW_MARKUP = r"\$|\*\*|\| ?---|```|\]\(|\\[a-zA-Z]{2,}|\{[a-z-]+\}|<IPython|\bnan\b|np\.float"
PROSE_TEXT = """() => {
    const article = document.querySelector("article").cloneNode(true);
    article.querySelectorAll("pre, code, .math, .sig").forEach(node => node.remove());
    return article.textContent;
}"""


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    out = tmp_path_factory.mktemp("book")
    with pytest.MonkeyPatch.context() as patch:  # test_colab.py builds one with an address
        patch.setattr("lupi.replication.book.build.find_address", lambda option, clone: None)
        assert main(["book", "--out", str(out)]) == 0
    return out


@pytest.fixture(scope="module")
def notebooks(book):
    return [json.loads(path.read_bytes()) for path in book.glob("source/notebooks/*.ipynb")]


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def open_page(browser, book):
    """Open pages from disk, and fail the test on an outside request, a missing file or an error."""
    page, problems = browser.new_page(), []

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(re.compile(r"^(?!file:|data:)"), refuse)
    page.on("requestfailed", lambda request: problems.append(f"failed: {request.url}"))
    page.on("pageerror", lambda error: problems.append(f"script: {error}"))

    def go(name, viewport=None):
        if viewport:
            page.set_viewport_size(viewport)
        page.goto((book / "html" / f"{name}.html").as_uri())
        page.evaluate("() => window.MathJax?.startup?.promise")
        return page

    yield go
    page.close()
    assert problems == []


@pytest.mark.parametrize("name", STUDIES)
def test_a_record_is_rechecked_unless_its_data_is_absent(name, notebooks):
    study = load_study(name)
    [status] = [statuses(notebook)[name] for notebook in notebooks if name in statuses(notebook)]
    has_data = all(find(file) for file in study.files(study.settings))
    assert status == ("rechecked" if has_data else "unchecked")


def test_every_cell_ran_without_a_warning(notebooks):
    cells = [cell for nb in notebooks for cell in nb["cells"] if cell["cell_type"] == "code"]
    assert len(notebooks) == len(chapters())
    assert all(cell["execution_count"] for cell in cells)
    streams = [output.get("text", "") for cell in cells for output in cell["outputs"]]
    # tqdm warns in any notebook without widgets.
    assert re.findall(r".*(?<!Tqdm)Warning.*", "".join(map("".join, streams))) == []


def test_no_cell_shows_the_value_of_a_plotting_call(notebooks):
    outputs = [out for nb in notebooks for cell in nb["cells"] for out in cell.get("outputs", [])]
    values = [out["data"] for out in outputs if out["output_type"] == "execute_result"]
    assert [value for value in values if set(value) == {"text/plain"}] == []


def test_a_downloaded_chapter_installs_first_and_has_one_cell_of_parameters(book):
    [wheel] = book.glob("html/_downloads/*/*.whl")
    for script in chapters():
        text = (book / "html/_sources/notebooks" / f"{script.stem}.ipynb").read_text("utf-8")
        cells = ["".join(cell["source"]) for cell in json.loads(text)["cells"]]
        assert wheel.name in cells[0]
        assert sum('mode = "check"\ndevice' in cell for cell in cells) == 1
        assert str(book) not in text


def test_without_an_address_the_book_offers_its_wheel_and_no_button(book, open_page):
    link = open_page("book/running").locator("a.download").get_attribute("href")
    assert link.endswith(".whl") and (book / "html" / "book" / link).is_file()
    assert open_page("notebooks/tram").locator("a[href*=colab]").count() == 0


def test_no_page_is_left_out_of_these_tests(book):
    built = {f"{path.parent.name}/{path.stem}" for path in book.glob("html/[bn]*/*.html")}
    assert built == set(PAGES)


@pytest.mark.parametrize("name", PAGES)
def test_a_page_renders(name, open_page):
    page = open_page(name)
    assert "Traceback" not in page.inner_text("article")
    assert re.findall(f".{{0,30}}(?:{RAW_MARKUP}).{{0,30}}", page.evaluate(PROSE_TEXT)) == []
    formulas, images = page.locator("article .math"), page.locator("article img")
    expect(page.locator("article .math mjx-container")).to_have_count(formulas.count())
    assert page.locator("mjx-merror").count() == 0
    if name.startswith("notebooks/"):
        assert formulas.count() > 0
        captions, reports = page.locator("article figcaption"), page.locator(".lupi-audit")
        assert images.count() - reports.count() == captions.count() > 0
    for image in images.all():
        assert image.evaluate("image => image.naturalWidth") > 300
        assert " " in image.get_attribute("alt")  # the default is the file's name


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_a_phone_and_its_menu_opens(name, open_page):
    page = open_page(name, PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    link = page.locator("nav.bd-links a", has_text="Bibliography")
    expect(link).not_to_be_in_viewport()
    page.locator("button.primary-toggle:visible").click()
    link.scroll_into_view_if_needed()
    expect(link).to_be_in_viewport()


def test_the_front_page_shows_the_scoreboard_and_links_to_the_chapters(open_page):
    page, entries = open_page("book/index"), scoreboard()
    rows = page.locator("#the-scoreboard tbody tr")
    assert rows.locator("td:nth-child(2)").all_inner_texts() == [e["verdict"] for e in entries]
    measured = [
        cell.replace("’", "'") for cell in rows.locator("td:nth-child(4)").all_inner_texts()
    ]
    assert measured == [e["measured"] for e in entries]
    rows.last.locator("a").click()
    expect(page.locator("#verdicts")).to_contain_text(entries[-1]["id"])
    page.wait_for_load_state("networkidle")
