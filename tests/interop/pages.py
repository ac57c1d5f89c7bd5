"""Opens each kind of page in headless Chromium and works its controls.

Usage: python tests/interop/pages.py build/trainer [SCREENSHOT_FOLDER]
Needs playwright, and chromium on the PATH.
"""

import csv
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright

ROOT = Path(__file__).resolve().parents[2]
MARKUP = "</script><img src=x>"
PRESET = ["--set", "preset=tabular", "--set", "data.target=sex", "--set", "decision.min_recall=0.9"]
SWEEP = """
sweep:
  method: random
  trials: 40
  parameters:
    optimizer.learning_rate: {log_uniform: [1e-4, 3e-2]}
    model.hidden: [[16], [64], [64, 64]]
"""


def draw_pages(trainer: Path, folder: Path) -> dict[str, Path]:
    def run(*words: str | Path) -> None:
        subprocess.run([trainer, *words], cwd=folder, check=True, stdout=subprocess.DEVNULL)

    digits = ROOT / "configs" / "digits.yaml"
    diabetes = ROOT / "configs" / "diabetes.yaml"
    penguins = (ROOT / "datasets" / "penguins.csv").read_text()
    (folder / "rows.csv").write_text(penguins.replace("Adelie", MARKUP).replace("island", MARKUP))
    (folder / "markup.yaml").write_text("data: {train: rows.csv, target: species}")
    (folder / "sweep.yaml").write_text(f"extends: {diabetes}{SWEEP}")
    run("--config", digits, "--out", "digits", "--quiet")
    run("--config", digits, "--out", "narrow", "--quiet", "--set", "model.hidden=[32]")
    run("--config", diabetes, "--out", "diabetes", "--quiet")
    run("--config", "markup.yaml", "--out", "markup", "--quiet")
    run("--config", "markup.yaml", "--out", "preset", "--quiet", *PRESET)
    run("sweep", "--config", "sweep.yaml", "--out", "sweep", "--quiet")
    run("report", "diabetes", "--importance")
    run("report", "markup", "--importance")
    run("report", "digits", "narrow")
    names = ("digits", "diabetes", "markup", "preset", "sweep")
    own = {name: folder / name / "report.html" for name in names}
    return own | {"comparison": folder / "comparison.html"}


def curve_of(figure: Locator) -> str:
    return figure.locator(".plot:visible .curve").first.get_attribute("d") or ""


def check_charts(page: Page) -> None:
    figures = page.locator("figure").all()
    assert figures, "the page has no chart"
    for figure in figures:
        figure.locator(".plot:visible").hover()
        assert figure.locator(".tip b").first.is_visible(), "hovering shows no value"
        assert re.fullmatch(r"M[\d. MLh]+", curve_of(figure)), curve_of(figure)
    switched = page.locator("figure:has(.log)").first
    before = curve_of(switched)
    switched.locator(".log").click()
    assert curve_of(switched) != before, "the log scale changes nothing"
    switched.locator(".log").click()
    assert curve_of(switched) == before, "the first scale does not come back"
    listed = page.locator("figure:has(.legend button)").first
    listed.locator(".legend button").first.click()
    assert listed.locator(".plot:visible g.off").count() == 1, "the legend hides no curve"
    listed.locator(".legend button").first.click()


def check_sorting(table: Locator) -> None:
    headings = table.locator("th.number").all()
    assert headings, "the table has no column of numbers"
    for heading in headings[:3]:
        column = heading.evaluate("cell => cell.cellIndex + 1")
        for descending in (False, True):
            heading.click()
            cells = table.locator(f"td:nth-child({column})").all_text_contents()
            numbers = [float(cell) for cell in cells if cell not in ("", "-")]
            assert numbers == sorted(numbers, reverse=descending), numbers


def check_hover_values(page: Page, metrics: Path) -> None:
    figure = page.locator("figure").first
    figure.locator(".plot:visible").hover()
    epoch = int(figure.locator(".tip p").inner_text().removeprefix("epoch "))
    with metrics.open() as file:
        written = dict(enumerate(csv.DictReader(file), start=1))[epoch]
    values = figure.locator(".tip b").all_inner_texts()
    for name, shown in zip(("train_loss", "validation_loss"), values[:2], strict=True):
        error = abs(float(shown) / float(written[name]) - 1)
        assert error < 1e-4, f"{name}: {shown} is not {written[name]}"


def check_markup_stays_text(page: Page) -> None:
    assert page.locator("img").count() == 0
    assert MARKUP in page.locator("table.matrix").inner_text()
    assert MARKUP in page.locator("table[data-bars]").inner_text()


def check_looks(page: Page, name: str, screenshots: Path | None) -> None:
    page.reload()
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
        if screenshots:
            for scheme in ("light", "dark"):
                page.emulate_media(color_scheme=scheme)
                page.screenshot(path=screenshots / f"{name}-{scheme}-{width}.png", full_page=True)


def check_page(page: Page, name: str, file: Path, screenshots: Path | None) -> None:
    complaints: list[str] = []
    requests: set[str] = set()
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.on("request", lambda request: requests.add(request.url))
    page.goto(file.as_uri())
    check_charts(page)
    check_sorting(page.locator("table.sortable").first)
    if name == "digits":
        check_hover_values(page, file.with_name("metrics.csv"))
    if name == "markup":
        check_markup_stays_text(page)
    check_looks(page, name, screenshots)
    assert not complaints, complaints
    assert requests == {file.as_uri()}, requests


def main(trainer: Path, screenshots: Path | None = None) -> None:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on the PATH")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        with playwright.chromium.launch(executable_path=chromium, args=flags) as browser:
            for name, file in draw_pages(trainer, Path(folder)).items():
                with browser.new_page(viewport={"width": 1280, "height": 900}) as page:
                    check_page(page, name, file, screenshots)
                print(f"{name}: ok")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
