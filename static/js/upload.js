// Sends the import form with a progress bar, and with the directory of each file, both of which a
// plain form post lacks.

import { byId } from "./dom.js";
import { _ } from "./i18n.js";

const form = byId("upload");
const [progressBar, alertBox, submitButton] = ["progress", "[role=alert]", "button.primary"].map(
  (selector) => form.querySelector(selector),
);
const HIDDEN_PATH = /(^|\/)(\.|__MACOSX\/)/;

function setBusy(isBusy, message = "") {
  submitButton.disabled = isBusy;
  progressBar.hidden = !isBusy;
  alertBox.hidden = !message;
  alertBox.textContent = message;
}

/** Put the files of `entries`, each a [relative path, File] pair, in the form's file input. */
function selectFiles(entries) {
  const visibleEntries = entries.filter(([path]) => !HIDDEN_PATH.test(path));
  const transfer = new DataTransfer();
  for (const [, file] of visibleEntries) {
    transfer.items.add(file);
  }
  form.elements.sources.files = transfer.files;
  form.elements.relative_paths.value = JSON.stringify(visibleEntries.map(([path]) => path));
}

/** Return a [relative path, File] pair for the dropped `entry`, or for each file below it. */
async function listEntryFiles(entry) {
  if (entry.isFile) {
    return [
      [
        entry.fullPath.slice(1),
        await new Promise((resolve, reject) => entry.file(resolve, reject)),
      ],
    ];
  }
  const reader = entry.createReader();
  const readBatch = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  // A reader returns at most 100 entries at a time, and then an empty batch.
  async function readChildren() {
    const batch = await readBatch();
    return batch.length > 0 ? [...batch, ...(await readChildren())] : [];
  }
  return (await Promise.all((await readChildren()).map(listEntryFiles))).flat();
}

// One input takes files or a directory, never both, so a second one passes its files on.
byId("choose-folder").addEventListener("click", () => byId("folder").click());
byId("folder").addEventListener("change", ({ target }) => {
  selectFiles([...target.files].map((file) => [file.webkitRelativePath, file]));
});
form.elements.sources.addEventListener("change", () => {
  form.elements.relative_paths.value = "";
});

form.addEventListener("dragover", (event) => event.preventDefault());
form.addEventListener("drop", async (event) => {
  const entries = [...event.dataTransfer.items]
    .map((item) => item.webkitGetAsEntry())
    .filter(Boolean);
  if (event.target === form.elements.keys || entries.length === 0) {
    return;
  }
  event.preventDefault();
  submitButton.disabled = true;
  try {
    selectFiles((await Promise.all(entries.map(listEntryFiles))).flat());
    setBusy(false);
  } catch {
    setBusy(false, _("The dropped files could not be read. Choose them with the button."));
  }
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const data = new FormData(form);
  const byteCount = [...data.values()].reduce((sum, value) => sum + (value.size ?? 0), 0);
  if (byteCount > Number(form.dataset.limit)) {
    setBusy(false, form.dataset.tooLarge);
    return;
  }
  // XMLHttpRequest, because fetch cannot report an upload's progress.
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => {
    progressBar.value = loaded / total;
  };
  request.onerror = () =>
    setBusy(false, _("The upload broke off, and nothing was imported. Try again."));
  request.onload = () => {
    if (request.responseURL === location.href) {
      const message = request.response?.querySelector(
        ".errorlist, .empty[role=alert] p",
      )?.textContent;
      setBusy(
        false,
        message ?? _("The server refused this upload. It takes up to 10,000 files at a time."),
      );
    } else {
      location.assign(request.responseURL);
    }
  };
  request.open("POST", location.href);
  request.responseType = "document";
  request.send(data);
  setBusy(true);
});
