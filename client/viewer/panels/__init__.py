"""What lies over the picture, in Dear ImGui. Text from others is never a label or a format."""
