"use strict";
// Corpus text reaches the page only through `append` and `textContent`, never as markup.

const CUT = 1;
const GOLD = 2;
const byId = (id) => document.getElementById(id);
const dataOf = (name) => JSON.parse(byId(`${name}-data`).textContent);
const thousands = (number) => number.toLocaleString("en", { maximumSignificantDigits: 15 });

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

// `^` and `$` match the ends of the first text, the form. Any other query also searches the rest.
function matcher(typed, fold = (text) => text) {
  const plain = (text) => fold(text.normalize("NFC").replace(/\s+/g, ""));
  const query = plain(typed);
  const [, atStart, core, atEnd] = query.match(/^(\^?)(.*?)(\$?)$/s);
  return (form, ...others) => {
    if (!query) return true;
    const text = plain(form);
    if (text.includes(query)) return true;
    if (!core) return false;
    if (atStart && atEnd) return text === core;
    if (atStart || atEnd) return atStart ? text.startsWith(core) : text.endsWith(core);
    return others.some((other) => plain(other).includes(query));
  };
}

const lowerCase = (text) => text.toLowerCase();

// Shows the rows that `choose` picks, a page at a time, whenever one of `controls` changes. The
// line under them names the choice, as the controls are not printed.
function listing(name, controls, pageSize, choose, draw) {
  const list = byId(`${name}-list`);
  const more = byId(`${name}-more`);
  let chosen, about;
  function extend(count) {
    const shown = list.children.length;
    list.append(...chosen.rows.slice(shown, shown + count).map(draw));
    more.hidden = list.children.length >= chosen.rows.length;
    const counts = [list.children.length, chosen.rows.length].map(thousands).join(" of ");
    byId(`${name}-count`).textContent = `Showing ${counts}${about}. ${chosen.remark ?? ""}`.trim();
  }
  function refresh() {
    const typed = byId(`${name}-search`).value.trim();
    chosen = choose(matcher(typed));
    // In phonetic alphabets case tells sounds apart, so it is ignored only as a last resort.
    const folded = typed && !chosen.rows.length;
    if (folded) chosen = choose(matcher(typed, lowerCase));
    const filters = [chosen.label, typed && `matching “${typed}”${folded ? " in any case" : ""}`];
    about = filters.some(Boolean) ? `: ${filters.filter(Boolean).join(", ")}` : "";
    list.replaceChildren();
    extend(pageSize);
  }
  for (const control of ["search", ...controls]) {
    byId(`${name}-${control}`).addEventListener("input", refresh);
  }
  more.addEventListener("click", () => extend(200));
  refresh();
}

function showEntries(table) {
  const groups = dataOf(table);
  function choose(matches) {
    const { rows, size, name } = groups[byId(`${table}-group`).selectedIndex];
    const ranked = rows.map((row, place) => [place + 1, ...row]);
    return {
      rows: ranked.filter((row) => matches(...row.filter((value) => typeof value === "string"))),
      label: name,
      remark: rows.length < size ? `The page holds the first ${thousands(rows.length)}; ${table}.tsv has all.` : "",
    };
  }
  const cell = (value) =>
    typeof value === "number" ? element("td", "number", thousands(value)) : element("td", "", value ?? "");
  listing(table, ["group"], 18, choose, (row) => element("tr", "", ...row.map(cell)));
}

// `parts` is text, percentage, flags, text and so on.
function utterance([line, parts, hasGold, meaning = ""]) {
  const texts = parts.filter((_, place) => place % 3 === 0);
  const gaps = texts.slice(1).map((_, place) => {
    const [percentage, flags] = parts.slice(3 * place + 1, 3 * place + 3);
    const fault = hasGold && { [CUT]: "extra", [GOLD]: "missed" }[flags];
    return { percentage, cut: flags & CUT, fault };
  });
  const doubt = Math.max(0, ...gaps.map((gap) => Math.min(gap.percentage, 100 - gap.percentage)));
  return { line, texts, gaps, doubt, meaning, whole: texts.join("") };
}

function drawGap({ percentage, cut, fault }) {
  const gap = element("span", `gap ${cut ? "cut" : ""} ${fault || ""}`);
  gap.style.setProperty("--share", percentage / 100);
  gap.title = `${percentage}%${fault ? `, ${fault}` : ""}`;
  return gap;
}

function drawUtterance({ line, texts, gaps, meaning }) {
  const text = element("span", "text", texts[0]);
  text.dir = "auto";
  gaps.forEach((gap, place) => text.append(drawGap(gap), texts[place + 1]));
  return element("li", "", element("span", "line", line), text, element("span", "meaning", meaning));
}

function showUtterances() {
  const { rows, size } = dataOf("utterances");
  const all = rows.map(utterance);
  const remark = all.length < size ? `The page holds ${thousands(all.length)} of ${thousands(size)}, evenly spaced.` : "";
  function choose(matches) {
    const order = byId("utterances-order").value;
    let found = all.filter((each) => matches(each.whole, each.meaning));
    if (order === "errors") found = found.filter((each) => each.gaps.some((gap) => gap.fault));
    if (order === "doubt") found.sort((one, other) => other.doubt - one.doubt);
    const label = order !== "corpus" && lowerCase(byId("utterances-order").selectedOptions[0].text);
    return { rows: found, label, remark };
  }
  listing("utterances", ["order"], 16, choose, drawUtterance);
}

function showDrawings() {
  const all = [...byId("drawings-list").children];
  const choose = (matches) => ({ rows: all.filter((each) => matches(each.querySelector("bdi").textContent)) });
  listing("drawings", [], 6, choose, (figure) => figure);
}

function filterRuns() {
  const typed = byId("runs-search").value.trim();
  const matchers = typed.split(/\s+/).map((word) => matcher(word, lowerCase));
  byId("runs-count").textContent = typed && `Only the runs matching “${typed}”.`;
  for (const row of byId("runs-table").tBodies[0].rows) {
    const cells = [...row.cells].map((cell) => cell.textContent);
    row.hidden = !matchers.every((matches) => cells.some((cell) => matches(cell)));
  }
}

["lexicon", "words", "rules"].filter((table) => byId(`${table}-data`)).forEach(showEntries);
if (byId("utterances-data")) showUtterances();
if (byId("drawings-list")) showDrawings();
byId("runs-search")?.addEventListener("input", filterRuns);
