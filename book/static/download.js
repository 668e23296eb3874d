// A page that is opened from disk may neither fetch a file nor download it by a link, but it may
// load a script. So each chapter's notebook also lies in a script that calls `saveNotebook`.
function saveNotebook(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  link.download = name;
  link.click();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a.btn-download-source-button[href$='.ipynb']");
  if (!link || location.protocol !== "file:") return;
  event.preventDefault();
  const script = document.createElement("script");
  script.src = `${link.href}.js`;
  document.head.append(script);
});
