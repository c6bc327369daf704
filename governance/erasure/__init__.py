"""Works out what erasing takes. `governance.actions.erasing` carries it out."""
