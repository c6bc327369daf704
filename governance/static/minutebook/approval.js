// A proposal's Approve button says what it will make, in the inbox and beside the graph.

export function describeApproval(form) {
  const readers = document.getElementById("readers");
  if (!form || !readers) return;
  const approve = form.querySelector("#approve");
  const { checked } = form.elements.checked;
  const toCompany = form.elements.to_company?.checked;
  const unticked = toCompany ? "Approve as information" : form.dataset.unticked;
  const label = checked ? "Approve as an instruction" : unticked;
  const blocked = "needsCheck" in form.dataset && !checked;
  approve.disabled = blocked;
  approve.querySelector("span").textContent = blocked ? "Tick “I checked this” to approve" : label;
  readers.textContent = toCompany ? "Every agent" : readers.dataset.readers;
}

document.addEventListener("change", (event) => describeApproval(event.target.closest("form#review")));
