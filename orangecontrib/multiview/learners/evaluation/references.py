"""The works that a Methods paragraph can cite."""

#: Each key is the citation as the text has it. A reference is listed only if the text cites it.
REFERENCES = {
    "Cox, 1972": "Cox, D. R. (1972). Regression models and life-tables. Journal of the Royal Statistical "
    "Society, Series B, 34, 187-220.",
    "Demšar et al., 2013": "Demšar, J., et al. (2013). Orange: Data mining toolbox in Python. "
    "Journal of Machine Learning Research, 14, 2349-2353.",
    "Garcia-Ceja et al., 2018": "Garcia-Ceja, E., Galván-Tejada, C. E., and Brena, R. (2018). Multi-view "
    "stacking for activity recognition with sound and accelerometer data. Information Fusion, 40, 45-56.",
    "Graf et al., 1999": "Graf, E., Schmoor, C., Sauerbrei, W., and Schumacher, M. (1999). Assessment and "
    "comparison of prognostic classification schemes for survival data. Statistics in Medicine, 18, "
    "2529-2545.",
    "Harrell et al., 1982": "Harrell, F. E., Califf, R. M., Pryor, D. B., Lee, K. L., and Rosati, R. A. "
    "(1982). Evaluating the yield of medical tests. JAMA, 247, 2543-2546.",
    "Nadeau and Bengio, 2003": "Nadeau, C., and Bengio, Y. (2003). Inference for the generalization error. "
    "Machine Learning, 52, 239-281.",
    "Pedregosa et al., 2011": "Pedregosa, F., et al. (2011). Scikit-learn: Machine learning in Python. "
    "Journal of Machine Learning Research, 12, 2825-2830.",
    "Uno et al., 2011": "Uno, H., Cai, T., Pencina, M. J., D'Agostino, R. B., and Wei, L. J. (2011). On the "
    "C-statistics for evaluating overall adequacy of risk prediction procedures with censored survival "
    "data. Statistics in Medicine, 30, 1105-1117.",
    "Wilson, 1927": "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical "
    "inference. Journal of the American Statistical Association, 22, 209-212.",
    "Wolpert, 1992": "Wolpert, D. H. (1992). Stacked generalization. Neural Networks, 5, 241-259.",
}
