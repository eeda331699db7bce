from orangecontrib.multiview.core.data.spellings import twin_class_notes


def test_only_classes_that_are_spelled_nearly_alike_are_named():
    assert "'ill', 'ill.'" in twin_class_notes(["ill", "well", "ill."])[0]
    assert twin_class_notes(["caf\xe9", "cafe\N{COMBINING ACUTE ACCENT}"])
    assert not twin_class_notes(["1.5", "15", "A+", "A-", 1, 2])
