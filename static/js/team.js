// Small comforts of the team's page.

for (const link of document.querySelectorAll(".invitation")) link.addEventListener("focus", () => link.select());
for (const button of document.querySelectorAll("[data-confirm]")) {
  button.addEventListener("click", (event) => confirm(button.dataset.confirm) || event.preventDefault());
}
