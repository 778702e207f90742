// A click on a figure enlarges it, and a click on an entry closes the drawer of contents.
document.addEventListener("DOMContentLoaded", () => {
  const enlarged = Object.assign(document.createElement("dialog"), { id: "enlarged" });
  enlarged.addEventListener("click", () => enlarged.close());
  // Sphinx takes the Escape key for itself, which would keep the dialog open.
  enlarged.addEventListener("keydown", (event) => event.stopPropagation());
  document.body.append(enlarged);

  for (const image of document.querySelectorAll("article img:not(a img, button img)")) {
    const link = Object.assign(document.createElement("a"), { href: image.src, title: "Enlarge" });
    image.replaceWith(link);
    link.append(image);
    link.addEventListener("click", (event) => {
      event.preventDefault();
      enlarged.replaceChildren(image.cloneNode());
      enlarged.showModal();
    });
  }

  document.querySelector(".toc-tree")?.addEventListener("click", () => {
    document.getElementById("__toc").checked = false;
  });
});
