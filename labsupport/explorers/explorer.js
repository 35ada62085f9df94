// The controls and the picture of an Explorer. Follows common.js.

const PLAY_MILLISECONDS = 600;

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
  const back = button("Back", () => goTo(input.valueAsNumber - 1));
  const forward = button("Forward", () => goTo(input.valueAsNumber + 1));
  return { parts: [...parts, back, forward, play], show, stop };
}

const KINDS = { slider, steps, buttons: buttonRow };

function render({ model, el }) {
  const picture = element("img", { alt: model.get("alt") });
  const caption = element("p", { className: "svm-caption", ariaLive: "polite" });
  const python = connect(model, showFrame);
  let positions = [];

  const layouts = model.get("_layouts");
  const controls = layouts.map((layout, index) => {
    const move = (position) => {
      positions = positions.with(index, position);
      python.send({ positions });
      controls[index].show(position);
    };
    return KINDS[layout.kind](layout, move, python.isWaiting);
  });

  function showFrame(isCurrent) {
    if (isCurrent) positions = model.get("_positions");
    controls.forEach((control, index) => control.show(positions[index]));
    URL.revokeObjectURL(picture.src);
    picture.src = URL.createObjectURL(new Blob([model.get("_picture")], { type: "image/png" }));
    setText(caption, model.get("caption"));
  }

  const rows = controls.map(({ parts }, index) => labelledRow(layouts[index].label, parts));
  el.append(widgetBox("svm-explorer", ...rows, picture, caption, python.notice));
  showFrame(true);
  return () => {
    python.close();
    controls.forEach((control) => control.stop?.());
    URL.revokeObjectURL(picture.src);
  };
}

export default { render };
