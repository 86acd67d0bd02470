// A form whose answer is not the meeting's page keeps what was typed in it, and says that it was not saved.
function notSaved(form, why) {
  form.ariaBusy = null;
  form.parentElement.querySelector(":scope > .not-saved")?.remove();
  const notice = { className: "notice error not-saved", role: "alert", textContent: `This was not saved. ${why}` };
  form.before(Object.assign(document.createElement("p"), notice));
}

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr.responseText.includes('id="agenda"')) return;
  detail.shouldSwap = false;
  notSaved(detail.requestConfig.elt, "You may have been signed out, or the review may have changed. Copy your text, and reload.");
});
document.addEventListener("htmx:sendError", ({ target }) => notSaved(target, "Loadline could not be reached. Try again."));
