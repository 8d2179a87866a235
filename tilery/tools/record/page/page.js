// The list of launches, and what is said about the chosen one.

const record = JSON.parse(byId("record").textContent);
const launchList = byId("launches");
let view = null;

function launchWords({ number, kernel, grid, test, findings }) {
  const words = [`${number + 1}. ${kernel} (${grid.join(", ")})`, findings && `⚠ ${counted(findings, "finding")}`, test];
  return words.filter(Boolean).join(" · ");
}

function totalWords({ arrays, flops: operations }) {
  const sum = (name) => bytes(arrays.reduce((total, array) => total + array[name], 0));
  return `${sum("read")} read · ${sum("written")} written${operations ? ` · ${flops(operations)} flops in mma` : ""}`;
}

function* whatIsLeftOut(launch, content) {
  const missing = record.total - record.launches.length;
  if (missing) {
    yield `${missing.toLocaleString("en")} of the ${counted(record.total, "launch", "launches")} are left out: ` +
      "the page keeps the latest, and those with findings.";
  }
  if (!content.isComplete) yield "This launch was stopped, so the maps show only what it had done by then.";
  if (launch.findings > content.findings.length) {
    yield `Of ${counted(launch.findings, "finding")}, the first ${content.findings.length} are shown.`;
  }
  if (content.arraysLeftOut) yield `${counted(content.arraysLeftOut, "more array")} are left out of the maps and the totals.`;
  const layers = { overhangs: "overhanging tiles", unwritten: "elements never written", rewritten: "elements written twice" };
  for (const { name, leftOut } of content.arrays) {
    for (const layer of leftOut) {
      yield `The ${layers[layer] ?? layer} of ${name} are too scattered to keep, so its map has only some of them. ` +
        (layer === "writes" ? "Elements never written or written twice are not marked." : "The counts of bytes are whole.");
    }
  }
  for (const file of new Set(content.source.filter(({ lines }) => !lines.join("")).map((section) => section.file))) {
    yield `The source in ${file} could not be read.`;
  }
  for (const { file, leftOut } of content.source) {
    if (leftOut) yield `${counted(leftOut, "more line")} of ${fileName(file)} are left out.`;
  }
  if (!content.source.length) yield "This kernel has no source locations.";
}

function findingElement(finding) {
  const place = finding.lines.length ? ` at ${lineWords(finding.lines[0])}` : "";
  return make("details", {},
    make("summary", { onclick: () => view.chooseFinding(finding) },
      make("b", {}, finding.kind), `${place}, block (${finding.block.join(", ")}): ${finding.message}`),
    make("pre", {}, finding.report));
}

async function showLaunch() {
  const launch = record.launches[launchList.selectedIndex];
  document.body.ariaBusy = "true";
  const content = await unpack(record.contents[launch.packed]);
  if (launch !== record.launches[launchList.selectedIndex]) return;
  document.title = `${launch.kernel} · tilery record`;
  byId("totals").textContent = totalWords(content);
  byId("findings").replaceChildren(...content.findings.map(findingElement));
  byId("notes").replaceChildren(...[...whatIsLeftOut(launch, content)].map((note) => make("li", {}, note)));
  view = new LaunchView(launch.grid, content);
  document.body.ariaBusy = "false";
}

launchList.append(...record.launches.map((launch) => make("option", {}, launchWords(launch))));
launchList.selectedIndex = Math.max(record.launches.findIndex((launch) => launch.findings), 0);
launchList.onchange = showLaunch;
document.addEventListener("keydown", ({ key }) => key === "Escape" && view?.clear());
if (record.launches.length) showLaunch();
else byId("answer").textContent = "No kernel was launched.";
