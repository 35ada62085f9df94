// Controls and picture of an Explorer. One request is in flight at a time, and the next carries
// the newest positions, so a fast sweep skips frames and never queues them.

const PLAY_MILLISECONDS = 600;

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function buttonRow({ label, texts }, move) {
  const buttons = texts.map((text, index) => element("button", { onclick: () => move(index) }, text));
  return {
    parts: [element("span", { role: "group", ariaLabel: label }, ...buttons)],
    show: (position) => buttons.forEach((button, index) => (button.ariaPressed = index === position)),
  };
}

function slider({ label, texts }, move) {
  const input = element("input", { type: "range", min: 0, max: texts.length - 1, ariaLabel: label });
  const readout = element("output");
  input.oninput = () => move(input.valueAsNumber);
  return {
    input,
    parts: [input, readout],
    show(position) {
      input.value = position;
      readout.textContent = input.ariaValueText = texts[position];
    },
  };
}

function steps(layout, move, isWaiting) {
  const last = layout.texts.length - 1;
  let timer = null;
  const stop = () => {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  };
  const goTo = (position) => {
    stop();
    move(Math.max(0, Math.min(last, position)));
  };
  const { input, parts, show } = slider(layout, goTo);
  const play = element("button", {}, "Play");
  play.onclick = () => {
    if (timer) return stop();
    if (input.valueAsNumber === last) move(0);
    play.textContent = "Pause";
    timer = setInterval(() => {
      if (!isWaiting()) move(Math.min(last, input.valueAsNumber + 1));
      if (input.valueAsNumber === last) stop();
    }, PLAY_MILLISECONDS);
  };
  const back = element("button", { onclick: () => goTo(input.valueAsNumber - 1) }, "Back");
  const forward = element("button", { onclick: () => goTo(input.valueAsNumber + 1) }, "Forward");
  return { parts: [...parts, back, forward, play], show, stop };
}

const KINDS = { slider, steps, buttons: buttonRow };

function render({ model, el }) {
  const picture = element("img", { alt: model.get("alt") });
  const caption = element("p", { ariaLive: "polite" });
  let positions = [];
  let waiting = false;
  let movedSinceRequest = false;

  function request() {
    movedSinceRequest = waiting;
    if (!waiting) model.send({ positions });
    waiting = true;
  }

  const layouts = model.get("_layouts");
  const controls = layouts.map((layout, index) => {
    const move = (position) => {
      positions = positions.with(index, position);
      controls[index].show(position);
      request();
    };
    return KINDS[layout.kind](layout, move, () => waiting);
  });

  function showFrame() {
    waiting = false;
    if (movedSinceRequest) request();
    else positions = model.get("_positions");
    controls.forEach((control, index) => control.show(positions[index]));
    URL.revokeObjectURL(picture.src);
    picture.src = URL.createObjectURL(new Blob([model.get("_picture")], { type: "image/png" }));
    caption.textContent = model.get("caption");
  }

  const rows = controls.map(({ parts }, index) =>
    element("div", {}, element("span", { className: "svm-label" }, layouts[index].label), ...parts),
  );
  const box = element("div", { className: "svm-explorer" }, ...rows, picture, caption);
  // Keeps JupyterLab's own shortcuts from taking the arrow keys and the space bar.
  box.dataset.lmSuppressShortcuts = "true";
  el.append(box);
  model.on("change:_frames", showFrame);
  showFrame();
  return () => {
    model.off("change:_frames", showFrame);
    controls.forEach((control) => control.stop?.());
    URL.revokeObjectURL(picture.src);
  };
}

export default { render };
