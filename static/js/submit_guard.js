// Cancels the second submission of a double click. The server detects repeated submissions too
// (wsdsite/idempotency.py), but only for a logged-in user and for the same copy of a form.

const REPEAT_INTERVAL_MILLISECONDS = 2000;
let lastSubmission = null;

// Not `form.method`, which a field named "method" shadows.
const isPostForm = (form) => form?.getAttribute("method") === "post";

// After a fast response the second click lands on the next page, where it would submit a new form.
document.addEventListener(
  "click",
  (event) => {
    const button = event.target.closest("button");
    if (event.detail > 1 && button?.type === "submit" && isPostForm(button.form)) {
      event.preventDefault();
    }
  },
  { capture: true },
);

// A second submission would discard the first response, which may hold a login cookie or a secret.
addEventListener("submit", (event) => {
  const { target: form, submitter, timeStamp } = event;
  if (event.defaultPrevented || !isPostForm(form)) return;
  const isRepeated =
    lastSubmission?.form === form &&
    lastSubmission.submitter === submitter &&
    timeStamp - lastSubmission.timeStamp < REPEAT_INTERVAL_MILLISECONDS;
  if (isRepeated) event.preventDefault();
  else lastSubmission = { form, submitter, timeStamp };
});

addEventListener("pageshow", () => {
  lastSubmission = null;
});
