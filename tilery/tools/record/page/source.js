// The kernel's source, with what each line read, wrote and multiplied.

const TRAFFIC_COLUMNS = [
  { title: "read", words: bytes, color: "read" },
  { title: "written", words: bytes, color: "written" },
  { title: "flops", words: flops, color: "untouched" },
];

class SourceView {
  constructor(content, choose) {
    const traffic = new Map(content.traffic.map(([file, line, ...amounts]) => [`${line} ${file}`, amounts]));
    const columns = TRAFFIC_COLUMNS
      .map((column, n) => ({ ...column, n, most: Math.max(...[...traffic.values()].map((amounts) => amounts[n])) }))
      .filter(({ most }) => most > 0);
    const faulty = content.findings.flatMap((finding) => finding.lines);
    this.rows = [];
    const row = (line, text) => {
      const amounts = traffic.get(`${line[1]} ${line[0]}`);
      const accesses = content.sites.some((site) => site.lines.some((each) => sameLine(each, line)));
      const number = accesses ? make("button", { ariaLabel: `Line ${line[1]}` }, `${line[1]}`) : `${line[1]}`;
      const element = make("tr", accesses ? { className: "active", onclick: () => choose(line) } : {},
        make("td", { className: "number" }, number), make("td", { className: "code" }, text),
        ...columns.map((column) => trafficCell(column, amounts?.[column.n])));
      element.classList.toggle("finding", faulty.some((each) => sameLine(each, line)));
      this.rows.push({ line, element });
      return element;
    };
    const sections = content.source.map((section) => {
      const indent = Math.min(...section.lines.filter((text) => text.trim()).map((text) => text.search(/\S/)));
      const title = make("h2", {}, section.function, make("small", { title: section.file }, fileName(section.file)));
      return make("tbody", {},
        make("tr", {}, make("td", { colSpan: 2, className: "code" }, title),
          ...columns.map((column) => make("th", {}, column.title))),
        ...section.lines.map((text, n) => row([section.file, section.start + n], text.slice(indent))));
    });
    this.element = make("table", {}, ...sections);
  }

  mark(className, lines) {
    for (const { line, element } of this.rows) {
      element.classList.toggle(className, lines.some((each) => sameLine(each, line)));
    }
  }
}

function trafficCell(column, amount) {
  if (!amount) return make("td");
  const element = make("td", { className: "bar", title: amount.toLocaleString("en") }, column.words(amount));
  element.style.setProperty("--color", color(column.color));
  element.style.setProperty("--share", `${(100 * amount) / column.most}%`);
  return element;
}
