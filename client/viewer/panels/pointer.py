"""Telling a click from a drag."""

from slimgui import imgui

LEFT, RIGHT = imgui.MouseButton.LEFT, imgui.MouseButton.RIGHT


def is_click() -> bool:
    return imgui.is_mouse_released(LEFT) and imgui.get_mouse_drag_delta(LEFT) == (0, 0)


def is_drag() -> bool:
    return imgui.is_mouse_dragging(LEFT) or imgui.is_mouse_dragging(RIGHT)
