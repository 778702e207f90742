// A click on a figure opens it alone, where it can be enlarged.
document.addEventListener("DOMContentLoaded", () => {
  for (const image of document.querySelectorAll("article img:not(a img, button img)")) {
    const link = Object.assign(document.createElement("a"), { href: image.src, title: "Enlarge" });
    image.replaceWith(link);
    link.append(image);
  }
});
