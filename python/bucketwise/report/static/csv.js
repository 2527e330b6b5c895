// Spreadsheets run a cell that starts like a formula, quoted or not. An apostrophe in front keeps it text.
const STARTS_LIKE_FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;
// Without it, Excel does not read the file as UTF-8.
const BYTE_ORDER_MARK = "\ufeff";

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${STARTS_LIKE_FORMULA.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

function saveCsv(fileName, columns, rows) {
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
  const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, text], { type: "text/csv" }));
  element("a", { href, download: fileName }).click();
}
