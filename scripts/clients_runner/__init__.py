"""Tests Underpass with real Direct3D clients (vkd3d, DXVK) and the suites written for them."""
