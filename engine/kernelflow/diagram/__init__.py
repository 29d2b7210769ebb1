"""A workflow as a drawing: ports, wires and where they go. No Qt here."""
