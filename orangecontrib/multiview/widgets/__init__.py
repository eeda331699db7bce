"""Multi-view stacking: a learner for each view of the data, and a meta-learner on top."""

NAME = "Multi-View"
ICON = "icons/Category.svg"
BACKGROUND = "#B8E0D2"
