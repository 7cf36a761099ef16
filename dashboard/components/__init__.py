"""What the views share: widgets that are tied to the session, and the parts in JavaScript."""
