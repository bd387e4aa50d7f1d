// Shaders as tables of lines, alone or side by side.

const CONTEXT_LINES = 3;
const PREVIEW_LINES = 6;  // So that an unchanged shader does not bury the next stage.
const ROWS_AT_ONCE = 500;
const LONGEST_COLOURED_LINE = 2000;
const TOKEN = new RegExp([
  /(?<comment>\/\/.*|^#.*|^;.*)/,
  /\b(?<keyword>layout|in|out|inout|uniform|buffer|const|struct|if|else|for|while|do|switch)\b/,
  /\b(?<flow>case|default|break|continue|return|discard|flat|invariant|mediump|Op[A-Z]\w*)\b/,
  /\b(?<type>void|bool|u?int|float|double|[biud]?vec[234]|d?mat[234]\w*|[iu]?sampler\w*)\b/,
  /(?<![\w%])(?<number>\d[\w.]*)/,
].map((pattern) => pattern.source).join("|"), "g");

function coloured(line) {
  if (line.length > LONGEST_COLOURED_LINE) return [line];
  const parts = [];
  let end = 0;
  for (const match of line.matchAll(TOKEN)) {
    const kind = ["comment", "type", "number"].find((name) => match.groups[name]) ?? "keyword";
    parts.push(line.slice(end, match.index), element("span", kind, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, line.slice(end)];
}

// A row has a cell for each side, which is null opposite a line that only the other side has.
function rowsOf(view) {
  const [before, after] = [view.before, view.after].map(
      (index) => data.texts[index]?.replace(/\n$/, "").split("\n"));
  const cell = (lines, index, mark = "") => ({number: index + 1, text: lines[index], mark});
  if (!before || !after) return (before ?? after).map((_, index, lines) => [cell(lines, index)]);

  const rows = [];
  let left = 0;
  let right = 0;
  for (const [start, removed, , added] of [...view.changes, [before.length, 0, 0, 0]]) {
    while (left < start) rows.push([cell(before, left++), cell(after, right++)]);
    for (let i = 0; i < Math.max(removed, added); ++i) {
      rows.push([i < removed ? cell(before, left++, "removed") : null,
                 i < added ? cell(after, right++, "added") : null]);
    }
  }
  return rows;
}

function isFound(cell, terms) {
  return terms.some((term) => cell?.text.toLowerCase().includes(term));
}

function rowElement(row, terms) {
  return element("tr", "", row.flatMap((cell) => {
    const mark = cell?.mark ?? "absent";
    const found = isFound(cell, terms) ? "found" : "";
    return [element("td", `gutter ${mark}`, cell?.number),
            element("td", `${mark} ${found}`, coloured(cell?.text ?? ""))];
  }));
}

// Replaces runs of rows that are far from any change or match by {folded: rows}.
function foldRows(rows, terms) {
  const notable = rows.map((row) => row.some((cell) => cell?.mark || isFound(cell, terms)));
  if (!notable.includes(true)) notable.fill(true, 0, PREVIEW_LINES);
  const items = [];
  rows.forEach((row, i) => {
    if (notable.slice(Math.max(0, i - CONTEXT_LINES), i + CONTEXT_LINES + 1).includes(true)) {
      items.push(row);
    } else if (items.at(-1)?.folded) {
      items.at(-1).folded.push(row);
    } else {
      items.push({folded: [row]});
    }
  });
  return items.flatMap((item) => item.folded?.length <= CONTEXT_LINES ? item.folded : [item]);
}

// Only so many rows are made at a time, so that a huge shader does not stall the page.
function rowElements(items, columns, terms) {
  const fold = (label, hidden) => {
    const open = () => row.replaceWith(...rowElements(hidden, columns, terms));
    const row = element("tr", "", element("td", "fold", button("more", open, label)));
    row.firstChild.colSpan = columns;
    return row;
  };
  const elements = items.slice(0, ROWS_AT_ONCE).map((item) => item.folded
      ? fold(counted(item.folded.length, columns > 2 ? "unchanged line" : "more line"), item.folded)
      : rowElement(item, terms));
  if (items.length > ROWS_AT_ONCE) elements.push(fold("Show more", items.slice(ROWS_AT_ONCE)));
  return elements;
}

function codeTable(tab, terms) {
  const view = data.views[tab.view];
  const sides = ["before", "after"].filter((side) => side in view);
  if (sides.length === 0) return null;
  const headings = sides.map((side) => element("th", "", `${tab[side]} as ${view.language}`));
  for (const heading of headings) heading.colSpan = 2;
  return element("table", "code",
      element("colgroup", "", sides.flatMap(() => [element("col", "gutter"), element("col")])),
      element("thead", "", element("tr", "", headings)),
      element("tbody", "", rowElements(foldRows(rowsOf(view), terms), 2 * sides.length, terms)));
}
