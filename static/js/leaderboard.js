// Adds the annotators' agreement to the leaderboard, which does not wait for it.

const foot = document.querySelector("#leaderboard tfoot");
const response = await fetch(foot.dataset.source, { redirect: "manual" }).catch(() => null);
if (response?.ok) foot.innerHTML = await response.text();
