import pytest
from sklearn.datasets import load_breast_cancer

from orangecontrib.multiview.core.views.detection import propose_views


@pytest.mark.parametrize(
    ("names", "widths"),
    [
        ("v1_mfcc1,v1_mfcc2,v2_meanX,v2_sd", {"v1": 2, "v2": 2}),
        ("acc.x,acc.y,acc.z,gyro.x,gyro.y,gyro.z", {"acc": 3, "gyro": 3}),
        ("alpha 7,alpha 8,beta 7,beta 8", {"alpha": 2, "beta": 2}),
        (
            "heart_rate__mean,heart_rate__sd,heart_sound__s1,light__lux",
            {"heart_rate": 2, "heart_sound": 1, "light": 1},
        ),
        ("x_acc,y_acc,z_acc,x_gyro,y_gyro,z_gyro", {"acc": 3, "gyro": 3}),
        ("x_1,x_2,y_1,y_2", {"x": 2, "y": 2}),
        ("mfcc1,mfcc2,mfcc10,chroma1,chroma2", {"mfcc": 3, "chroma": 2}),
        ("accX,accY,gyroX,gyroY", {"acc": 2, "gyro": 2}),
        ("Acc_x, acc_y,ACC _z,gyro_x,Gyro_y ", {"Acc": 3, "gyro": 2}),
        ("Acc__x, acc __y,gyro__x", {"Acc": 2, "gyro": 1}),
        ("feat_audio_1,feat_audio_2,feat_acc_1,feat_acc_2", {"audio": 2, "acc": 2}),
        ("TP53_rna,BRCA_rna,AKT_protein,EGFR_protein", {"rna": 2, "protein": 2}),
        ("subject_id,age,acc_x,acc_y,gyro_x,gyro_y", {"acc": 2, "gyro": 2}),
        ("加速度_1,加速度_2,音_1,音_2", {"加速度": 2, "音": 2}),
        ("age,sex,rest SBP,rest ECG,max HR,chest pain,thal", {}),
        ("Feature 1,Feature 2,Feature 3", {}),
        ("x", {}),
    ],
)
def test_views_are_proposed_from_names(names, widths):
    assert {view: len(columns) for view, columns in propose_views(names.split(",")).items()} == widths


def test_beginnings_and_endings_mix():
    views = propose_views(list(load_breast_cancer().feature_names))
    assert {view: len(columns) for view, columns in views.items()} == {"mean": 10, "error": 10, "worst": 10}
    assert "concave points error" in views["error"]
