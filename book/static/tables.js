// A table that is wider than the page is shown as a list of its rows, each value after its column's name.
function nameCells(table) {
  const names = [...table.querySelectorAll("thead th")].map((th) => th.querySelector("p") ?? th);
  for (const row of table.querySelectorAll("tbody tr")) {
    [...row.children].forEach((cell, column) => {
      if (!names[column]?.textContent.trim() || !cell.textContent.trim()) return;
      const name = document.createElement("span");
      name.className = "column-name";
      name.append(...names[column].cloneNode(true).childNodes, ": ");
      cell.prepend(name);
    });
  }
}

function stackWideTables() {
  for (const table of document.querySelectorAll("article table.table")) {
    table.classList.remove("stacked");
    const box = table.parentElement;
    if (Math.max(box.scrollWidth, table.scrollWidth) <= box.clientWidth + 1) continue;
    if (!table.querySelector(".column-name")) nameCells(table);
    table.classList.add("stacked");
  }
}

addEventListener("load", async () => {
  await window.MathJax?.startup?.promise; // formulas change the columns' widths
  stackWideTables();
  addEventListener("resize", stackWideTables);
  document.addEventListener("toggle", stackWideTables, true); // a solution was unfolded
});
