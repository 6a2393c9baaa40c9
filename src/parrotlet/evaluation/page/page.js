for (const figure of document.querySelectorAll("figure")) {
  const audio = figure.querySelector("audio");
  const strip = figure.querySelector(".strip");
  const seconds = Number(strip.dataset.seconds);

  const follow = () => {
    strip.style.setProperty("--played", Math.min(audio.currentTime / seconds, 1));
    figure.classList.toggle("playing", !audio.paused);
    if (!audio.paused) requestAnimationFrame(follow);
  };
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
}
