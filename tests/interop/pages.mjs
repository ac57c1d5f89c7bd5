// Opens each kind of page in headless Chromium and works its controls.
// Usage: node tests/interop/pages.mjs build/trainer [SCREENSHOT_FOLDER]
// Needs chromium on the PATH, and playwright-core; NODE_PATH may say where that is.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const { chromium } = createRequire(import.meta.url)("playwright-core");
const [trainer, screenshots] = process.argv.slice(2).map((path) => resolve(path));
const root = resolve(process.argv[1], "../../..");
const folder = mkdtempSync(join(tmpdir(), "pages-"));
const markup = "</script><img src=x>";
const sweep = `
sweep:
  method: random
  trials: 40
  parameters:
    optimizer.learning_rate: {log_uniform: [1e-4, 3e-2]}
    model.hidden: [[16], [64], [64, 64]]
`;

function drawPages() {
  const run = (...words) => execFileSync(trainer, words, { cwd: folder });
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const digits = join(root, "configs/digits.yaml");
  const diabetes = join(root, "configs/diabetes.yaml");
  const penguins = readFileSync(join(root, "datasets/penguins.csv"), "utf8");
  write("rows.csv", penguins.replaceAll("Adelie", markup).replace("island", markup));
  write("markup.yaml", "data: {train: rows.csv, target: species}");
  write("sweep.yaml", `extends: ${diabetes}${sweep}`);
  run("--config", digits, "--out", "digits", "--quiet");
  run("--config", digits, "--out", "narrow", "--quiet", "--set", "model.hidden=[32]");
  run("--config", diabetes, "--out", "diabetes", "--quiet");
  run("--config", "markup.yaml", "--out", "markup", "--quiet");
  run("sweep", "--config", "sweep.yaml", "--out", "sweep", "--quiet");
  run("report", "diabetes", "--importance");
  run("report", "markup", "--importance");
  run("report", "digits", "narrow");
  const own = ["digits", "diabetes", "markup", "sweep"].map((name) => [name, `${name}/report.html`]);
  return [...own, ["comparison", "comparison.html"]];
}

async function checkCharts(page) {
  const figures = await page.locator("figure").all();
  const curveOf = (figure) => figure.locator(".curve").first().getAttribute("d");
  for (const figure of figures) {
    await figure.locator(".plot").hover();
    assert(await figure.locator(".tip b").first().isVisible());
    assert.match(await curveOf(figure), /^M[\d. MLh]+$/);
  }
  const before = await curveOf(figures[0]);
  await figures[0].locator(".log").click();
  assert.notEqual(await curveOf(figures[0]), before);
  await figures[0].locator(".log").click();
  assert.equal(await curveOf(figures[0]), before);
}

async function checkSorting(table) {
  const headings = await table.locator("th.number").all();
  assert(headings.length > 0);
  for (const heading of headings.slice(0, 3)) {
    const column = await heading.evaluate((cell) => cell.cellIndex + 1);
    for (const sign of [1, -1]) {
      await heading.click();
      const cells = await table.locator(`td:nth-child(${column})`).allTextContents();
      const numbers = cells.filter((cell) => !["", "-"].includes(cell)).map(Number);
      assert.deepEqual(numbers, [...numbers].sort((one, other) => sign * (one - other)));
    }
  }
}

async function checkHoverValues(page) {
  const figure = page.locator("figure").first();
  await figure.locator(".plot").hover();
  const epoch = Number((await figure.locator(".tip p").innerText()).replace("epoch ", ""));
  const lines = readFileSync(join(folder, "digits/metrics.csv"), "utf8").split("\n");
  const shown = await figure.locator(".tip b").allInnerTexts();
  ["train_loss", "validation_loss"].forEach((name, i) => {
    const written = lines[epoch].split(",")[lines[0].split(",").indexOf(name)];
    assert(Math.abs(shown[i] / written - 1) < 1e-4, `${name}: ${shown[i]} is not ${written}`);
  });
}

async function checkMarkupStaysText(page) {
  assert.equal(await page.locator("img").count(), 0);
  assert((await page.locator("table.matrix").innerText()).includes(markup));
  assert((await page.locator("table[data-bars]").innerText()).includes(markup));
}

async function checkLooks(page, name) {
  await page.reload();
  for (const width of [1280, 390]) {
    await page.setViewportSize({ width, height: 900 });
    await page.waitForFunction(() => document.documentElement.scrollWidth <= innerWidth);
    for (const colorScheme of screenshots ? ["light", "dark"] : []) {
      await page.emulateMedia({ colorScheme });
      const path = join(screenshots, `${name}-${colorScheme}-${width}.png`);
      await page.screenshot({ path, fullPage: true });
    }
  }
}

async function checkPage(page, name, url) {
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.url() === url || complaints.push(request.url()));
  await page.goto(url);
  await checkCharts(page);
  await checkSorting(page.locator("table.sortable").first());
  if (name === "digits") await checkHoverValues(page);
  if (name === "markup") await checkMarkupStaysText(page);
  await checkLooks(page, name);
  assert.deepEqual(complaints, []);
}

const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  const page = await browser.newPage();
  for (const [name, file] of drawPages()) {
    page.removeAllListeners();
    await page.setViewportSize({ width: 1280, height: 900 });
    await checkPage(page, name, pathToFileURL(join(folder, file)).href);
    console.log(`${name}: ok`);
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
