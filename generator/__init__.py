"""Writes all the code that follows from vk.xml and from the descriptions of the features."""
