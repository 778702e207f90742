// Draws Example 1 from NUMBERS, which moving_figure.py computes. No statistics is done here.
document.addEventListener("DOMContentLoaded", () => {
  const figure = document.getElementById("moving-figure");
  figure.innerHTML = `
    <div class="controls">
      <label><span>Sample mean x̄ = <b data-shows="mean"></b></span>
        <input type="range" name="mean" max="${NUMBERS.means.length - 1}"></label>
      <label><span>Standard deviation of the prior = <b data-shows="width"></b></span>
        <input type="range" name="width" max="${NUMBERS.widths.length - 1}"></label>
    </div>
    <div class="presets"></div>
    <div class="reading" aria-live="polite">
      <p><b data-shows="verdict"></b> The tail probability is <b data-shows="tail"></b>, and the
        worst case is <b data-shows="worst"></b>.</p>
      <p>The ratio at μ = <span data-shows="value"></span>, marked by a dot, is
        <b data-shows="ratio"></b>. A weight of 0.1 on another prior can put it anywhere from
        <b data-shows="lowest"></b> to <b data-shows="highest"></b>.</p>
    </div>
    <svg role="img" aria-label="Above, what the prior predicts for the sample mean, with its tail
      shaded. Below, the evidence for each value, and its range under other priors."></svg>
    <p class="note">Example 1: twenty normal values with a standard deviation of 1, and a normal prior
      centred on 0.5. Drag the sample mean, or use the sliders. The pale ground marks the means that
      are more surprising, and the dark area over it, which runs on past both ends of the axis, is
      their probability. At 0.05 or less that is a conflict. Wherever the band crosses 1, another
      prior can overturn the evidence. We call a worst case up to 11 robust, since a weight of 0.1
      on another prior cannot then halve a ratio.</p>`;

  const svg = figure.querySelector("svg");
  const [mean, width] = figure.querySelectorAll("input");
  const LEFT = 48, RIGHT = 8, UPPER = [28, 118], LOWER = [174, 334], HEIGHT = 358;
  const scale = ([from, to], [start, end]) => (v) => start + ((v - from) / (to - from)) * (end - start);
  const ends = [NUMBERS.axis[0], NUMBERS.axis.at(-1)];
  const plotted = () => [LEFT, svg.clientWidth - RIGHT];
  const points = (xs, ys) => xs.map((x, i) => `${x.toFixed(1)},${ys[i].toFixed(1)}`).join(" ");
  const text = (x, y, words, anchor = "start", kind = "") =>
    `<text x="${x}" y="${y}" text-anchor="${anchor}" class="${kind}">${words}</text>`;
  const line = (x1, y1, x2, y2, kind) =>
    `<line x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}" class="${kind}"/>`;
  const clip = (id, left, right, [top, bottom]) =>
    `<clipPath id="${id}"><rect x="${left}" y="${top}" width="${Math.max(right - left, 0)}"
      height="${bottom - top}"/></clipPath>`;

  function axis(x, y, name) {
    const [left, right] = plotted();
    const ticks = [-4, -2, 0, 2, 4, 6].map(
      (v) => line(x(v), y, x(v), y + 4, "rule") + text(x(v), y + 17, `${v}`.replace("-", "−"), "middle"),
    );
    return line(left, y, right, y, "rule") + ticks.join("") + text(right, y + 17, name, "end");
  }

  function predictive(x, state) {
    const y = scale([0, 1], [UPPER[1], UPPER[0] + 8]);
    const curve = points(NUMBERS.axis.map(x), NUMBERS.predictives[width.value].map(y));
    const [left, right] = plotted(), [from, to] = state.lessSurprising.map(x);
    const tails = [[left, from], [to, right]].map(
      ([start, end], i) => `${clip(`tail-${i}`, Math.max(start, left), end, UPPER)}
        <g clip-path="url(#tail-${i})">
          <rect x="${left}" y="${UPPER[0]}" width="100%" height="100%" class="surprising"/>
          <polygon points="${left},${UPPER[1]} ${curve} ${right},${UPPER[1]}" class="tail"/></g>`,
    );
    return `${text(0, 16, "What the prior predicts, and its tail", "start", "title")}${tails.join("")}
      <polyline points="${curve}" class="prior"/>${axis(x, UPPER[1], "x̄")}`;
  }

  function evidence(x, state, observed) {
    const top = Math.max(4, Math.ceil(state.peaks[0] + 0.5)), step = Math.ceil(top / 4);
    const y = scale([-0.75 * top, top], [LOWER[1], LOWER[0]]), [left, right] = plotted();
    const xs = NUMBERS.offsets.map((offset) => x(observed + offset));
    const [own, lowest, highest] = state.peaks.map((peak) => NUMBERS.fall.map((f) => y(peak + f)));
    const band = `${points(xs, highest)} ${points([...xs].reverse(), lowest.reverse())}`;
    const powers = [-2, 0, 2, 4].map((k) => k * step).filter((power) => power <= top);
    const ticks = powers.map((power) =>
      text(LEFT - 5, y(power) + 4, Math.abs(power) > 3 ? `1e${power}` : 10 ** power, "end"),
    );
    return `${text(0, LOWER[0] - 12, "The relative belief ratio, and its range", "start", "title")}
      ${clip("lower", left, right, LOWER)}${line(left, y(0), right, y(0), "guide")}
      <g clip-path="url(#lower)"><polygon points="${band}" class="band"/>
        <polyline points="${points(xs, own)}" class="ratio"/>
        <circle cx="${x(Number(state.value))}" cy="${y(state.height)}" r="4" class="asked"/></g>
      ${line(left, LOWER[0], left, LOWER[1], "rule")}${ticks.join("")}${axis(x, LOWER[1], "μ")}`;
  }

  function draw() {
    const observed = NUMBERS.means[mean.value], state = NUMBERS.states[mean.value][width.value];
    const x = scale(ends, plotted());
    svg.setAttribute("height", HEIGHT);
    svg.innerHTML = `${predictive(x, state)}${evidence(x, state, observed)}
      ${line(x(observed), UPPER[0], x(observed), UPPER[1], "observed")}
      <circle cx="${x(observed)}" cy="${UPPER[0] + 8}" r="9" class="handle"/>`;
    const [ratio, lowest, highest] = state.ratio;
    const verdicts = state.conflict
      ? ["Conflict, and fragile.", "Conflict, yet robust."]
      : ["No conflict, yet fragile.", "No conflict, and robust."];
    const shown = { ...state, ratio, lowest, highest, verdict: verdicts[Number(state.robust)] };
    Object.assign(shown, { mean: observed, width: NUMBERS.widths[width.value] });
    for (const place of figure.querySelectorAll("[data-shows]")) {
      place.textContent = shown[place.dataset.shows];
    }
    for (const slider of [mean, width]) slider.setAttribute("aria-valuetext", shown[slider.name]);
  }

  function drag(event) {
    if (!event.buttons) return;
    const wanted = scale(plotted(), ends)(event.clientX - svg.getBoundingClientRect().left);
    const gaps = NUMBERS.means.map((each) => Math.abs(each - wanted));
    mean.value = gaps.indexOf(Math.min(...gaps));
    svg.setPointerCapture(event.pointerId);
    draw();
  }

  for (const [name, places] of Object.entries(NUMBERS.presets)) {
    const button = Object.assign(document.createElement("button"), { textContent: name });
    button.addEventListener("click", () => {
      [mean.value, width.value] = places;
      draw();
    });
    figure.querySelector(".presets").append(button);
  }
  figure.addEventListener("input", draw);
  svg.addEventListener("pointerdown", drag);
  svg.addEventListener("pointermove", drag);
  new ResizeObserver(draw).observe(figure);
  figure.querySelector("button").click();
});
