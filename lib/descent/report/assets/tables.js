// Sorts, aligns and shades the tables, which can also be read without this.

const isBlank = (cell) => ["", "-"].includes(cell.textContent);
const numberIn = (cell) => (isBlank(cell) ? NaN : Number(cell.textContent));
const cellsOf = (table, column) => [...table.tBodies[0].rows].map((row) => row.cells[column]);

// Blank cells come last in either direction.
function sortTable(table, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const collator = new Intl.Collator("en", { numeric: true });
  const compare = heading.classList.contains("number")
    ? (one, other) => numberIn(one) - numberIn(other)
    : (one, other) => collator.compare(one.textContent, other.textContent);
  const cells = cellsOf(table, heading.cellIndex);
  cells.sort((one, other) => isBlank(one) - isBlank(other) || sign * compare(one, other) || 0);
  table.tBodies[0].append(...cells.map((cell) => cell.parentElement));
}

function makeSortable(table) {
  for (const heading of table.tHead.rows[0].cells) {
    const cells = cellsOf(table, heading.cellIndex);
    const isNumeric = cells.every((cell) => isBlank(cell) || !Number.isNaN(numberIn(cell)));
    if (isNumeric && !cells.every(isBlank)) {
      for (const cell of [heading, ...cells]) cell.classList.add("number");
    }
    heading.replaceChildren(element("button", { title: "Sort" }, heading.textContent));
    heading.addEventListener("click", () => sortTable(table, heading));
  }
}

function drawBars(table) {
  const cells = cellsOf(table, Number(table.dataset.bars));
  const largest = cells.reduce((most, cell) => Math.max(most, numberIn(cell) || 0), 0);
  for (const cell of cells) {
    cell.classList.add("bar");
    cell.style.setProperty("--share", `${(70 * Math.max(0, numberIn(cell))) / largest || 0}%`);
  }
}

// Hits are blue and mistakes orange. The root keeps a rare mistake visible.
function shadeMatrix(table) {
  for (const row of table.tBodies[0].rows) {
    const cells = [...row.cells].slice(1);
    const total = cells.reduce((sum, cell) => sum + numberIn(cell), 0);
    cells.forEach((cell, column) => {
      const share = numberIn(cell) / total || 0;
      const colour = column === row.sectionRowIndex ? "--c0" : "--c1";
      const strength = 55 * Math.sqrt(share);
      cell.style.background = `color-mix(in srgb, var(${colour}) ${strength}%, transparent)`;
      cell.title = `${(100 * share).toFixed(1)}% of this row`;
      cell.classList.toggle("zero", share === 0);
    });
  }
}

document.querySelectorAll("table.sortable").forEach(makeSortable);
document.querySelectorAll("table[data-bars]").forEach(drawBars);
document.querySelectorAll("table.matrix").forEach(shadeMatrix);
