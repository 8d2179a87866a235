// Elements, words for numbers, and unpacking a launch.

// Strings become text nodes, so nothing that the user named is ever parsed as HTML.
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const byId = (id) => document.getElementById(id);
const range = (length) => [...Array(length).keys()];
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const counted = (count, noun, plural = `${noun}s`) => `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
const fileName = (path) => path.split(/[\\/]/).pop();
const sameLine = (a, b) => a[0] === b[0] && a[1] === b[1];

function scaled(value, step, units) {
  let unit = 0;
  for (; value >= step && unit + 1 < units.length; unit++) value /= step;
  return `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))} ${units[unit]}`.trim();
}

const bytes = (value) => scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
const flops = (value) => scaled(value, 1000, ["", "k", "M", "G", "T"]);

// Boxes in an array's indices, each with the site and block that touched it. Each field is a column.
class Boxes {
  constructor(numbers, count, rank) {
    const columns = range(3 + 2 * rank).map((n) => numbers.subarray(n * count, (n + 1) * count));
    for (const column of columns) for (let n = 1; n < count; n++) column[n] += column[n - 1];
    [this.site, this.block, this.times] = columns;
    [this.starts, this.ends] = [columns.slice(3, 3 + rank), columns.slice(3 + rank)];
    [this.count, this.size] = [count, columns.length * count];
  }

  where(test) {
    const found = [];
    for (let n = 0; n < this.count; n++) if (test(n)) found.push(n);
    return found;
  }

  holds(n, index, axes = index.keys()) {
    for (const axis of axes) if (index[axis] < this.starts[axis][n] || index[axis] >= this.ends[axis][n]) return false;
    return true;
  }

  start(n) {
    return this.starts.map((column) => column[n]);
  }

  end(n) {
    return this.ends.map((column) => column[n]);
  }
}

async function unpack(packed) {
  const deflated = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const data = new Uint8Array(await new Response(stream).arrayBuffer());
  const lineEnd = data.indexOf(10);
  const content = JSON.parse(new TextDecoder().decode(data.subarray(0, lineEnd)));
  let numbers = new Float64Array(data.slice(lineEnd + 1).buffer);
  for (const array of content.arrays) {
    for (const [name, count] of Object.entries(array.layers)) {
      array.layers[name] = new Boxes(numbers, count, array.shape.length);
      numbers = numbers.subarray(array.layers[name].size);
    }
  }
  return content;
}
