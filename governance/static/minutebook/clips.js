// The bookmarklet sends a clip in the address's fragment. If that lands on the sign-in page, the
// tab keeps the clip until the form to add a source appears.

if (location.hash.startsWith("#clip&")) {
  sessionStorage.setItem("clip", location.hash.slice(1));
  history.replaceState(null, "", location.pathname + location.search);
}

const form = document.querySelector("[data-takes-clip]");
const kept = form && sessionStorage.getItem("clip");
if (kept) {
  sessionStorage.removeItem("clip");
  const clip = new URLSearchParams(kept);
  for (const name of ["url", "title", "text"]) form.elements[name].value = clip.get(name) ?? "";
  document.getElementById("clipped").hidden = false;
  document.getElementById("clip-cut").hidden = !clip.has("cut");
}

document.querySelector("[data-bookmarklet]")?.addEventListener("click", (event) => {
  event.preventDefault();
  document.getElementById("drag-it").textContent = "Drag it to your bookmarks bar, or right-click it and bookmark the link.";
});
