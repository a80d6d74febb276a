"""The world in OpenGL. Fragment shaders are short, since the CPU may be what runs them."""
