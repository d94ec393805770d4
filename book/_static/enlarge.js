// A tap on a figure, or Enter or Space, opens it over the whole screen, large enough to read.
addEventListener("DOMContentLoaded", () => {
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  dialog.setAttribute("aria-label", "Enlarged figure");
  dialog.innerHTML = `<p>Drag to move, tap to close. <button type="button">Close</button></p>
    <div role="group" aria-label="The arrow keys move the figure" tabindex="0" autofocus></div>`;
  const pane = dialog.querySelector("div");

  /** Open with the point (x, y) of the figure, each from 0 to 1, in the middle of the screen. */
  function enlarge(image, x = 0, y = 0) {
    const { src, alt } = image; // `src` is the wide picture, even where a narrow one is shown
    const large = Object.assign(new Image(), { src, alt, draggable: false });
    const { backgroundColor, colorScheme, filter } = getComputedStyle(image);
    Object.assign(large.style, { backgroundColor, colorScheme, filter });
    large.onload = () =>
      pane.scrollTo(
        x * pane.scrollWidth - pane.clientWidth / 2,
        y * pane.scrollHeight - pane.clientHeight / 2,
      );
    pane.replaceChildren(large);
    document.body.append(dialog);
    image.focus({ preventScroll: true }); // so that the focus comes back here
    dialog.showModal();
  }

  for (const image of document.querySelectorAll("article figure img")) {
    // No button goes around the image, because an explorable may yet take its place.
    image.tabIndex = 0;
    image.setAttribute("role", "button");
    image.setAttribute("aria-haspopup", "dialog");
    image.addEventListener("click", (event) => {
      event.preventDefault(); // Sphinx links a scaled image to its file
      if (image.currentSrc !== image.src) enlarge(image);
      else enlarge(image, event.offsetX / image.width, event.offsetY / image.height);
    });
    image.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      enlarge(image);
    });
  }

  // A finger scrolls the pane by itself, but a mouse does not. A drag must not count as a click.
  let dragged = 0;
  dialog.addEventListener("pointerdown", () => (dragged = 0));
  pane.addEventListener("pointermove", ({ pointerType, buttons, movementX, movementY }) => {
    if (pointerType !== "mouse" || buttons !== 1) return;
    pane.scrollBy(-movementX, -movementY);
    dragged += Math.hypot(movementX, movementY);
  });
  dialog.addEventListener("click", ({ target }) => {
    if (dragged < 5 || target.matches("button")) dialog.close();
  });
  // The theme would turn the page on an arrow key.
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
});
