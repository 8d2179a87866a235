// One launch: its maps, and what is chosen on them.

const HINT = "Choose an element to see who wrote it, a block to see what it read and wrote, or a line.";
const MOST_NAMED = 2;
const ACCESSES = [["reads", "read"], ["writes", "written"]];

class LaunchView {
  constructor(grid, content) {
    Object.assign(this, { grid, content, sites: content.sites });
    this.source = new SourceView(content, (line) => this.chooseLine(line));
    this.gridMap = this.makeGridMap();
    this.maps = new Map(content.arrays.map((array) => [array, this.makeMap(array)]));
    byId("source").replaceChildren(this.source.element);
    byId("arrays").replaceChildren(this.gridMap.element, ...[...this.maps.values()].map((map) => map.element));
    this.clear();
  }

  blockId(number) {
    const [x, y] = this.grid;
    return [number % x, Math.floor(number / x) % y, Math.floor(number / (x * y))];
  }

  blockWords(number) {
    return `block (${this.blockId(number).join(", ")})`;
  }

  makeGridMap() {
    const rank = Math.max(this.grid.findLastIndex((extent) => extent > 1) + 1, 1);
    const shape = this.grid.slice(0, rank);
    const cells = (numbers) => [...numbers].map((number) => cell(this.blockId(number)));
    const overhanging = new Set(this.content.arrays.flatMap((array) => [...array.layers.overhangs.block]));
    return new MapView({
      name: "blocks", detail: shape.join(" × "), facts: [], shape, side: 190,
      axes: longestAxes(shape, [3, 2, 1]), axisNames: ["x", "y", "z"],
      choose: ([x, y = 0, z = 0]) => this.chooseBlock(x + this.grid[0] * (y + this.grid[1] * z)),
      paintGround: (map) => map.fill([[shape.map(() => 0), shape]], "rule"),
      paint: (map) => {
        map.fill(cells(this.readers), "read-chosen", 2);
        map.fill(cells(this.writers), "written-chosen", 2);
        map.dash(cells(overhanging), "overhang");
        for (const finding of this.content.findings) map.ring(finding.block, "unwritten");
      },
    });
  }

  makeMap(array) {
    const { shape, layers } = array;
    const example = [layers.writes, layers.reads].find((boxes) => boxes.count);
    const tile = example ? example.end(0).map((end, axis) => end - example.start(0)[axis]) : shape;
    // Arrays of about one size get one scale, so that their tiles look alike.
    const longest = Math.max(...reachOf(array), 1);
    const peers = this.content.arrays.flatMap(reachOf).filter((extent) => extent <= 1.5 * longest);
    return new MapView({
      name: array.name, detail: `${shape.join(" × ")} ${array.dtype}`, facts: this.facts(array),
      shape, reach: reachOf(array), side: (240 * longest) / Math.max(...peers, longest),
      axes: longestAxes(shape, tile), axisNames: shape.map((_, axis) => `axis ${axis}`),
      choose: (index) => this.chooseElement(array, index),
      paintGround: (map) => ACCESSES.forEach(([layer, name]) => map.tile(listed(layers[layer]), name)),
      paint: (map) => this.paint(array, map),
    });
  }

  facts(array) {
    const moved = [array.read && `${bytes(array.read)} read`, array.written && `${bytes(array.written)} written`];
    const facts = [make("span", {}, moved.filter(Boolean).join(", ") || "neither read nor written")];
    const offer = (className, words, onclick) =>
      facts.push(make("button", { className: `key ${className}`, title: "Show the first", onclick }, words));
    for (const [name, words] of [["unwritten", "never written"], ["rewritten", "written twice or more"]]) {
      if (!array.elements[name]) continue;
      const boxes = array.layers[name];
      const first = range(boxes.count).map((n) => boxes.start(n)).reduce((a, b) => (precedes(b, a) ? b : a));
      offer(name, `${counted(array.elements[name], "element")} ${words}`, () => this.maps.get(array).moveTo(first));
    }
    const { count, block } = array.layers.overhangs;
    const blocks = new Set(block).size;
    if (count) offer("overhang", `tiles of ${counted(blocks, "block")} overhang`, () => this.chooseBlock(block[0]));
    return facts;
  }

  paint(array, map) {
    const { layers } = array;
    const isChosen = this.block !== null || this.line !== null;
    for (const [layer, name] of isChosen ? ACCESSES : []) {
      map.fill(listed(layers[layer], (n) => this.isChosen(layers[layer], n)), `${name}-chosen`, 3);
    }
    map.hatch(listed(layers.unwritten), "unwritten", -1);
    map.hatch(listed(layers.rewritten), "rewritten", 1);
    map.dash(listed(layers.overhangs), "overhang");
    for (const finding of this.content.findings) {
      if (this.isAt(finding, array)) map.ring(finding.index, "unwritten");
    }
  }

  isAt(finding, array) {
    const { argument, index } = finding;
    return argument === array.argument && index?.length === array.shape.length && finding.kind !== "out-of-bounds";
  }

  isChosen(boxes, n) {
    if (this.block !== null && boxes.block[n] !== this.block) return false;
    return this.line === null || this.sites[boxes.site[n]].lines.some((line) => sameLine(line, this.line));
  }

  clear() {
    [this.block, this.line] = [null, null];
    this.show(HINT);
  }

  chooseLine(line) {
    if (this.line && sameLine(line, this.line)) return this.clear();
    [this.block, this.line] = [null, line];
    const kinds = { load: "loads", store: "stores", update: "atomically updates" };
    const sites = this.sites.filter((site) => site.lines.some((each) => sameLine(each, line)));
    const deeds = sites.map(({ kind, tile }) => `${kinds[kind]} ${tile.length ? `tiles of ${tile.join(" × ")}` : "scalars"}`);
    this.follow();
    this.show(`${lineWords(line)} ${[...new Set(deeds)].join(" and ")}.`);
  }

  chooseBlock(block) {
    [this.block, this.line] = [block, null];
    const deeds = [["reads", "read"], ["writes", "wrote"], ["overhangs", "overhangs"]].map(([layer, verb]) => {
      const parts = this.content.arrays.map((array) => this.partWords(array, layer)).filter(Boolean);
      const isKnown = !this.content.arrays.some((array) => array.leftOut.includes(layer));
      if (parts.length) return `${verb} ${parts.join(", ")}`;
      return layer !== "overhangs" && `${verb} nothing${isKnown ? "" : " that is shown"}`;
    });
    this.follow();
    this.show(`Block (${this.blockId(block).join(", ")}) ${deeds.filter(Boolean).join("; ")}.`);
  }

  partWords(array, layer) {
    const boxes = array.layers[layer];
    const own = boxes.where((n) => boxes.block[n] === this.block);
    if (!own.length || layer === "overhangs") return own.length && array.name;
    const sides = (n) => boxes.start(n).map((at, axis) => (boxes.ends[axis][n] - at > 1 ? `${at}:${boxes.ends[axis][n]}` : at));
    const parts = [...new Set(own.map((n) => `${array.name}[${sides(n).join(", ")}]`))];
    return parts[0] + (parts.length > 1 ? ` and ${counted(parts.length - 1, "more part")} of it` : "");
  }

  chooseElement(array, index) {
    const { reads, writes } = array.layers;
    const [read, written] = [reads, writes].map((boxes) => boxes.where((n) => boxes.holds(n, index)));
    [this.block, this.line] = [written.length ? writes.block[written.at(-1)] : null, null];
    const name = `${array.name}[${index.join(", ")}]`;
    const readers = new Set(read.map((n) => reads.block[n]));
    const times = written.reduce((sum, n) => sum + writes.times[n], 0);
    let words = `${name} was not written in this launch.`;
    if (times) words = `${name} was written ${times > 1 ? `${counted(times, "time")}, ` : ""}${this.byWords(writes, written)}.`;
    else if (array.leftOut.includes("writes")) words = `${name} has no writer among those that are shown.`;
    if (readers.size === 1) words += ` It was read ${this.byWords(reads, read)}.`;
    if (readers.size > 1) words += ` It was read by ${counted(readers.size, "block")}.`;
    if (this.block !== null) this.follow(array);
    const lines = (times ? written.map((n) => writes.site[n]) : read.map((n) => reads.site[n]));
    this.show(words, {
      array, readers, writers: new Set(written.map((n) => writes.block[n])),
      lines: [...new Set(lines)].flatMap((site) => this.sites[site].lines),
    });
  }

  byWords(boxes, found) {
    const named = found.slice(-MOST_NAMED).map((n) => {
      const [line] = this.sites[boxes.site[n]].lines;
      return `by ${this.blockWords(boxes.block[n])}${line ? ` at ${lineWords(line)}` : ""}`;
    });
    return (found.length > MOST_NAMED ? "among others " : "") + [...new Set(named)].join(" and ");
  }

  chooseFinding(finding) {
    const array = this.content.arrays.find((each) => this.isAt(finding, each));
    const [x, y, z] = finding.block;
    this.chooseBlock(x + this.grid[0] * (y + this.grid[1] * z));
    if (array) this.maps.get(array).reveal(finding.index);
    this.show(byId("answer").textContent, { array, lines: finding.lines });
  }

  // Takes each map to the slice and the part where the chosen block or line is at work.
  follow(except) {
    if (this.block !== null) this.gridMap.reveal(this.blockId(this.block).slice(0, this.gridMap.shape.length));
    for (const [array, map] of this.maps) {
      for (const boxes of array === except ? [] : [array.layers.reads, array.layers.writes]) {
        const own = boxes.where((n) => this.isChosen(boxes, n));
        if (own.length && !own.some((n) => boxes.holds(n, map.cursor))) map.reveal(boxes.start(own[0]));
      }
    }
  }

  show(words, { array, readers = [], writers = [], lines = [] } = {}) {
    Object.assign(this, { readers, writers });
    byId("answer").textContent = words;
    this.source.mark("named", lines);
    this.source.mark("chosen", this.line ? [this.line] : []);
    this.gridMap.showsCursor = this.block !== null;
    for (const [each, map] of this.maps) map.showsCursor = each === array;
    for (const map of [this.gridMap, ...this.maps.values()]) map.draw();
  }
}

const listed = (boxes, test = () => true) => boxes?.where(test).map((n) => [boxes.start(n), boxes.end(n)]) ?? [];
const lineWords = ([file, line]) => `${fileName(file)}:${line}`;

function reachOf({ shape, layers }) {
  const furthest = layers.overhangs.ends.map((ends) => ends.reduce((a, b) => Math.max(a, b), 0));
  return shape.map((extent, axis) => clamp(furthest[axis], extent, 2 * extent + 16));
}

function precedes(a, b) {
  const axis = a.findIndex((at, n) => at !== b[n]);
  return a[axis] < b[axis];
}

// The axes of a map's rows and columns: those with the greatest weights, among the axes longer than 1.
function longestAxes(shape, weights) {
  const long = range(shape.length).filter((axis) => shape[axis] > 1);
  if (long.length < 2) return [null, long[0] ?? shape.length - 1];
  return long.sort((a, b) => weights[b] - weights[a] || b - a).slice(0, 2).sort((a, b) => a - b);
}
