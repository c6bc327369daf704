"""Works out what erasing takes. `governance.actions.oversight.erasing` carries it out."""
