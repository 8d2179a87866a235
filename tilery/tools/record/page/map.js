// A map of one or two axes of an array or of the grid, with a cursor, a zoom and a choice of slice.

const MARGIN = 4;
const SMALLEST_MARK = 5;
const FEWEST_SHOWN = 16;
const rootStyle = getComputedStyle(document.documentElement);
const color = (name) => rootStyle.getPropertyValue(`--${name}`);

class MapView {
  // `axes` are those of the rows and the columns. `reach` is the shape with room for what overhangs it.
  constructor({ name, detail, facts, shape, reach = shape, axes, axisNames, side, paintGround, paint, choose }) {
    Object.assign(this, { shape, reach, axes, side, paintGround, paint, choose });
    this.cursor = shape.map(() => 0);
    this.origin = shape.map(() => 0);
    this.zoom = 1;
    this.showsCursor = false;
    this.canvas = make("canvas", {
      tabIndex: 0,
      role: "application",
      ariaLabel: `Map of ${name}. The arrow keys choose, faster with Shift, and plus and minus zoom.`,
      onclick: (event) => this.click(event),
      onkeydown: (event) => this.press(event),
    });
    const input = (type, axis) => make("input", {
      type, min: 0, max: Math.max(shape[axis] - 1, 0), value: 0,
      ariaLabel: `${type === "range" ? "Slice" : "Index"} of ${name} on ${axisNames[axis]}`,
      oninput: ({ target }) => target.value && this.moveTo(this.cursor.with(axis, Math.trunc(target.valueAsNumber))),
    });
    this.inputs = shape.map((_, axis) => input("number", axis));
    this.sliders = shape.map((_, axis) => input("range", axis));
    for (const each of this.inputs) each.style.width = `calc(${each.max.length}ch + 24px)`;
    this.zoomers = [["+", "in", 2], ["−", "out", 0.5]].map(([sign, word, factor]) =>
      make("button", { ariaLabel: `Zoom ${word} on ${name}`, onclick: () => this.zoomBy(factor) }, sign));
    this.axisNames = axisNames;
    this.slicer = make("div");
    this.part = make("div", { className: "facts" });
    this.element = make("figure", {},
      make("h2", {}, name, make("small", {}, detail)), this.canvas, this.part,
      make("div", { className: "controls" }, ...this.inputs, ...this.zoomers), this.slicer,
      make("div", { className: "facts" }, ...facts));
    this.offerSlices(name);
  }

  offerSlices(name) {
    const long = range(this.shape.length).filter((axis) => this.shape[axis] > 1);
    if (long.length < 3) return;
    const sliders = make("div");
    const choosers = ["Rows", "Columns"].map((word, place) => make("select", {
      ariaLabel: `${word} of ${name}`,
      onchange: ({ target }) => {
        const axis = Number(target.value);
        this.axes = this.axes.includes(axis) ? this.axes.toReversed() : this.axes.with(place, axis);
        arrange();
        this.draw();
      },
    }, ...long.map((axis) => make("option", { value: axis }, this.axisNames[axis]))));
    const arrange = () => {
      choosers.forEach((chooser, place) => (chooser.value = this.axes[place]));
      sliders.replaceChildren(...long.filter((axis) => !this.axes.includes(axis)).map((axis) =>
        make("label", { className: "controls" }, this.axisNames[axis], this.sliders[axis])));
    };
    this.slicer.append(sliders, make("div", { className: "controls" }, "rows", choosers[0], "cols", choosers[1]));
    arrange();
  }

  // Moves the cursor, and with it the slice, without choosing anything.
  reveal(index) {
    this.cursor = index.map((at, axis) => clamp(at, 0, this.shape[axis] - 1));
  }

  moveTo(index) {
    this.reveal(index);
    this.choose(this.cursor);
  }

  zoomBy(factor) {
    this.zoom = Math.max(this.zoom * (factor > 1 && !this.canZoomIn ? 1 : factor), 1);
    this.origin = this.origin.map(() => -Infinity);
    this.draw();
  }

  click({ offsetX, offsetY }) {
    const index = [...this.cursor];
    [offsetY, offsetX].forEach((pixel, place) => {
      const { axis, first, scale } = this.spans[place];
      if (axis !== null) index[axis] = first + Math.floor((pixel - MARGIN) / scale);
    });
    this.moveTo(index);
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const move = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [1, -1], ArrowRight: [1, 1], Enter: [1, 0] }[event.key];
    const factor = { "+": 2, "=": 2, "-": 0.5 }[event.key];
    if (move) {
      const { axis, count } = this.spans[this.axes[move[0]] === null ? 1 : move[0]];
      const stride = event.shiftKey ? Math.ceil(count / 16) : 1;
      this.moveTo(this.cursor.with(axis, this.cursor[axis] + move[1] * stride));
    } else if (factor) this.zoomBy(factor);
    if (move || factor) event.preventDefault();
  }

  // Elements are square, unless one side would then be too thin to see.
  layOut() {
    const wholes = this.axes.map((axis) => (axis === null ? 1 : Math.max(this.reach[axis], 1)));
    const longest = Math.max(...wholes);
    const unit = Math.min((wholes[0] * 8 < wholes[1] ? 2 * this.side : this.side) / longest, 28);
    this.canZoomIn = longest / this.zoom > FEWEST_SHOWN;
    this.spans = this.axes.map((axis, place) => {
      const whole = wholes[place];
      const pixels = Math.round(Math.max(whole * unit, Math.min(whole * 24, 96)));
      const count = clamp(Math.ceil(longest / this.zoom), 1, whole);
      if (axis === null) return { axis, pixels, count, first: 0, scale: pixels };
      const at = this.cursor[axis];
      if (at < this.origin[axis] || at >= this.origin[axis] + count) this.origin[axis] = at - Math.floor(count / 2);
      this.origin[axis] = clamp(this.origin[axis], 0, whole - count);
      return { axis, pixels, count, first: this.origin[axis], scale: pixels / count };
    });
  }

  draw() {
    this.layOut();
    const [height, width] = this.spans.map(({ pixels }) => pixels + 2 * MARGIN);
    [this.canvas.width, this.canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    [this.canvas.style.width, this.canvas.style.height] = [`${width}px`, `${height}px`];
    const pen = (this.pen = this.canvas.getContext("2d", { willReadFrequently: true }));
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.part.textContent = this.zoom > 1 || this.slicer.firstChild ? `showing [${this.partWords()}]` : "";
    this.hidden = range(this.shape.length).filter((axis) => !this.axes.includes(axis));
    // What does not depend on the choice is painted once for each part that is shown.
    const part = `${this.axes} ${this.partWords()} ${devicePixelRatio}`;
    if (this.ground?.part === part) pen.putImageData(this.ground.image, 0, 0);
    else {
      this.fill([[this.shape.map(() => 0), this.shape]], "untouched");
      this.paintGround(this);
      this.ground = { part, image: pen.getImageData(0, 0, this.canvas.width, this.canvas.height) };
    }
    this.paint(this);
    this.ruleElements();
    if (this.showsCursor) this.ring(this.cursor, "ink");
    for (const [axis, at] of this.cursor.entries()) this.inputs[axis].value = this.sliders[axis].value = at;
    for (const zoomer of this.zoomers) zoomer.hidden = !this.canZoomIn && this.zoom === 1;
  }

  partWords() {
    return this.cursor.map((at, axis) => {
      const span = this.spans.find((each) => each.axis === axis);
      if (!span) return at;
      return span.count >= this.reach[axis] ? ":" : `${span.first}:${Math.min(span.first + span.count, this.shape[axis])}`;
    }).join(", ");
  }

  // Calls `draw(x, y, width, height)` for what shows of each box, at least `least` pixels on a side.
  each(boxes, least, draw) {
    for (const [start, end] of boxes) {
      if (this.hidden.some((axis) => this.cursor[axis] < start[axis] || this.cursor[axis] >= end[axis])) continue;
      const [rows, columns] = this.spans.map(({ axis, first, count, scale, pixels }) => {
        if (axis === null) return [MARGIN, pixels];
        const [from, to] = [Math.max(start[axis] - first, 0), Math.min(end[axis] - first, count)];
        const [near, far] = [Math.round(from * scale), Math.round(to * scale)];
        const growth = Math.max(least - (far - near), 0);
        return from < to && [MARGIN + near - (growth >> 1), far - near + growth];
      });
      if (rows && columns) draw(columns[0], rows[0], columns[1], rows[1]);
    }
  }

  fill(boxes, name, least = 1) {
    this.pen.fillStyle = color(name);
    this.each(boxes, least, (...place) => this.pen.fillRect(...place));
  }

  // Filled, with a seam between boxes that are large enough to tell apart.
  tile(boxes, name) {
    const seams = [];
    this.pen.fillStyle = color(name);
    this.each(boxes, 1, (x, y, width, height) => {
      this.pen.fillRect(x, y, width, height);
      if (Math.min(width, height) >= 6) seams.push([x, y, width + 1, height + 1]);
    });
    this.pen.strokeStyle = "white";
    for (const [x, y, width, height] of seams) this.pen.strokeRect(x - 0.5, y - 0.5, width - 1, height - 1);
  }

  // Stripes, so that the meaning does not rest on color alone. One element in millions is a solid mark.
  hatch(boxes, name, slope) {
    const stripe = new OffscreenCanvas(6, 6).getContext("2d");
    stripe.fillStyle = color(name);
    for (const x of range(6)) for (const y of [0, 1]) stripe.fillRect(x, (slope * x + y + 6) % 6, 1, 1);
    const [solid, striped] = [color(name), this.pen.createPattern(stripe.canvas, "repeat")];
    this.each(boxes, SMALLEST_MARK, (x, y, width, height) => {
      this.pen.fillStyle = Math.min(width, height) <= SMALLEST_MARK ? solid : striped;
      this.pen.fillRect(x, y, width, height);
    });
  }

  dash(boxes, name) {
    const drawn = new Set();
    this.pen.save();
    [this.pen.strokeStyle, this.pen.lineWidth] = [color(name), 2];
    this.pen.setLineDash([4, 3]);
    this.each(boxes, SMALLEST_MARK, (x, y, width, height) => {
      const place = [x + 1, y + 1, width - 2, height - 2];
      if (drawn.size < drawn.add(String(place)).size) this.pen.strokeRect(...place);
    });
    this.pen.restore();
  }

  ring(index, name) {
    this.pen.save();
    this.each([cell(index)], 7, (x, y, width, height) => {
      for (const [style, thickness] of [["white", 4], [color(name), 2]]) {
        [this.pen.strokeStyle, this.pen.lineWidth] = [style, thickness];
        this.pen.strokeRect(x - 1, y - 1, width + 2, height + 2);
      }
    });
    this.pen.restore();
  }

  ruleElements() {
    const [rows, columns] = this.spans;
    this.pen.fillStyle = "#ffffff70";
    for (const n of columns.scale >= 8 ? range(columns.count) : []) {
      this.pen.fillRect(MARGIN + Math.round(n * columns.scale) - 1, MARGIN, 1, rows.pixels);
    }
    for (const n of rows.scale >= 8 ? range(rows.count) : []) {
      this.pen.fillRect(MARGIN, MARGIN + Math.round(n * rows.scale) - 1, columns.pixels, 1);
    }
  }
}

const cell = (index) => [index, index.map((at) => at + 1)];
