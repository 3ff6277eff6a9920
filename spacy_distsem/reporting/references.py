"""The works that the methods paragraph cites, by the words that cite them."""

REFERENCES = {
    "Benjamini and Hochberg 1995": "Benjamini, Y., & Hochberg, Y. (1995). Controlling the false "
    "discovery rate: A practical and powerful approach to multiple testing. Journal of the Royal "
    "Statistical Society B, 57(1), 289–300.",
    "Bojanowski et al. 2017": "Bojanowski, P., Grave, E., Joulin, A., & Mikolov, T. (2017). "
    "Enriching word vectors with subword information. Transactions of the Association for "
    "Computational Linguistics, 5, 135–146.",
    "Cameron et al. 2011": "Cameron, A. C., Gelbach, J. B., & Miller, D. L. (2011). Robust "
    "inference with multiway clustering. Journal of Business & Economic Statistics, 29(2), "
    "238–249.",
    "Cohen 1960": "Cohen, J. (1960). A coefficient of agreement for nominal scales. Educational "
    "and Psychological Measurement, 20(1), 37–46.",
    "Cohen 1968": "Cohen, J. (1968). Weighted kappa: Nominal scale agreement with provision for "
    "scaled disagreement or partial credit. Psychological Bulletin, 70(4), 213–220.",
    "Deerwester et al. 1990": "Deerwester, S., Dumais, S. T., Furnas, G. W., Landauer, T. K., & "
    "Harshman, R. (1990). Indexing by latent semantic analysis. Journal of the American Society "
    "for Information Science, 41(6), 391–407.",
    "Desagulier 2019": "Desagulier, G. (2019). Can word vectors help corpus linguists? Studia "
    "Neophilologica, 91(2), 219–240. https://doi.org/10.1080/00393274.2019.1616220",
    "Fleiss et al. 1969": "Fleiss, J. L., Cohen, J., & Everitt, B. S. (1969). Large sample "
    "standard errors of kappa and weighted kappa. Psychological Bulletin, 72(5), 323–327.",
    "Fred and Jain 2005": "Fred, A. L. N., & Jain, A. K. (2005). Combining multiple clusterings "
    "using evidence accumulation. IEEE Transactions on Pattern Analysis and Machine Intelligence, "
    "27(6), 835–850.",
    "Greenacre 2017": "Greenacre, M. (2017). Correspondence Analysis in Practice (3rd ed.). "
    "Chapman and Hall/CRC.",
    "Herbelot and Baroni 2017": "Herbelot, A., & Baroni, M. (2017). High-risk learning: Acquiring "
    "new word vectors from tiny data. Proceedings of EMNLP 2017, 304–309.",
    "Hubert and Arabie 1985": "Hubert, L., & Arabie, P. (1985). Comparing partitions. Journal of "
    "Classification, 2, 193–218.",
    "Khodak et al. 2018": "Khodak, M., Saunshi, N., Liang, Y., Ma, T., Stewart, B., & Arora, S. "
    "(2018). A la carte embedding: Cheap but effective induction of semantic feature vectors. "
    "Proceedings of ACL 2018, 12–22.",
    "Kish 1965": "Kish, L. (1965). Survey Sampling. Wiley.",
    "Lazaridou et al. 2017": "Lazaridou, A., Marelli, M., & Baroni, M. (2017). Multimodal word "
    "meaning induction from minimal exposure to natural text. Cognitive Science, 41(S4), 677–705.",
    "Levy et al. 2015": "Levy, O., Goldberg, Y., & Dagan, I. (2015). Improving distributional "
    "similarity with lessons learned from word embeddings. Transactions of the Association for "
    "Computational Linguistics, 3, 211–225.",
    "Meyer et al. 2019": "Meyer, F., Oortwijn, Y., Sommerauer, P., Bloem, J., Betti, A., & "
    "Fokkens, A. (2019). The semantics of meaning: Distributional approaches for studying "
    "philosophical text. Zenodo, deposited in 2020. https://zenodo.org/record/4003511",
    "Mikolov et al. 2013a": "Mikolov, T., Chen, K., Corrado, G., & Dean, J. (2013a). Efficient "
    "estimation of word representations in vector space. arXiv:1301.3781.",
    "Mikolov et al. 2013b": "Mikolov, T., Sutskever, I., Chen, K., Corrado, G. S., & Dean, J. "
    "(2013b). Distributed representations of words and phrases and their compositionality. "
    "Advances in Neural Information Processing Systems, 26, 3111–3119.",
    "Miller 1995": "Miller, G. A. (1995). WordNet: A lexical database for English. Communications "
    "of the ACM, 38(11), 39–41.",
    "Ng et al. 2002": "Ng, A. Y., Jordan, M. I., & Weiss, Y. (2002). On spectral clustering: "
    "Analysis and an algorithm. Advances in Neural Information Processing Systems, 14, 849–856.",
    "Pennington et al. 2014": "Pennington, J., Socher, R., & Manning, C. D. (2014). GloVe: Global "
    "vectors for word representation. Proceedings of EMNLP 2014, 1532–1543.",
    "Rosenberg and Hirschberg 2007": "Rosenberg, A., & Hirschberg, J. (2007). V-measure: A "
    "conditional entropy-based external cluster evaluation measure. Proceedings of EMNLP-CoNLL "
    "2007, 410–420.",
    "van der Maaten 2014": "van der Maaten, L. (2014). Accelerating t-SNE using tree-based "
    "algorithms. Journal of Machine Learning Research, 15, 3221–3245.",
    "van der Maaten and Hinton 2008": "van der Maaten, L., & Hinton, G. (2008). Visualizing data "
    "using t-SNE. Journal of Machine Learning Research, 9, 2579–2605.",
    "Ward 1963": "Ward, J. H. (1963). Hierarchical grouping to optimize an objective function. "
    "Journal of the American Statistical Association, 58(301), 236–244.",
    "Westfall and Young 1993": "Westfall, P. H., & Young, S. S. (1993). Resampling-Based Multiple "
    "Testing. Wiley.",
}


def cited_in(text: str) -> list[str]:
    """The references that a text cites."""
    return [work for words, work in REFERENCES.items() if words in text]
