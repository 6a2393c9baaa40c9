for (const figure of document.querySelectorAll("figure")) {
  const audio = figure.querySelector("audio");
  const strip = figure.querySelector(".strip");
  const seconds = Number(strip.dataset.seconds);

  const view = strip.parentElement;
  const starts = [...strip.querySelectorAll("button")].map((word) => Number(word.dataset.start));

  const show = () => {
    const played = Math.min(audio.currentTime / seconds, 1);
    strip.style.setProperty("--played", played);
    strip.setAttribute("aria-valuenow", audio.currentTime.toFixed(1));
    const x = played * strip.offsetWidth;
    view.scrollLeft = Math.min(Math.max(view.scrollLeft, x - 0.7 * view.clientWidth), x - 0.1 * view.clientWidth);
  };
  const follow = () => {
    show();
    figure.classList.toggle("playing", !audio.paused);
    if (!audio.paused) requestAnimationFrame(follow);
  };
  audio.addEventListener("seeking", show);
  audio.addEventListener("play", () => {
    for (const other of document.querySelectorAll("audio")) if (other !== audio) other.pause();
    follow();
  });
  strip.addEventListener("click", (event) => {
    const word = event.target.closest("button");
    const box = strip.getBoundingClientRect();
    audio.currentTime = word ? Number(word.dataset.start) : (seconds * (event.clientX - box.left)) / box.width;
    audio.play();
  });
  strip.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const now = audio.currentTime;
    const before = now - (audio.paused ? 0.01 : 0.3); // while it plays, the word in hand has already begun
    if (event.key === " " || event.key === "Enter") audio.paused ? audio.play() : audio.pause();
    else if (event.key === "ArrowRight") audio.currentTime = starts.find((start) => start > now + 0.01) ?? now;
    else if (event.key === "ArrowLeft") audio.currentTime = starts.findLast((start) => start < before) ?? 0;
    else if (event.key === "Home") audio.currentTime = 0;
    else return;
    event.preventDefault();
  });
}
