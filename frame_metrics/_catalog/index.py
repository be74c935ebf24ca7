# Written by scripts/write_from_catalog.py. Change the catalog, not this file.
"""The folder of each metric and alias, so that one is found without loading other families."""

_NAMES = {
    "regression": """
        me mae mse rmse msle rmsle mape smape wape median_ae max_error r2 explained_variance ccc
        huber log_cosh d2_absolute_error d2_pinball poisson_deviance gamma_deviance tweedie_deviance
        d2_tweedie mean_truth mean_pred
    """,
    "forecasts": """
        mase rmsse pinball scaled_pinball crps wql coverage interval_width winkler
    """,
    "labels": """
        tp fp fn tn accuracy hamming_loss balanced_accuracy precision ppv recall sensitivity tpr
        specificity tnr npv fdr fpr fnr f1 fbeta jaccard mcc kappa youden_j selection_rate
        positive_likelihood_ratio negative_likelihood_ratio net_benefit
    """,
    "scores": """
        roc_auc average_precision gini ks log_loss brier d2_log_loss d2_brier hinge_loss ece
        calibration_slope calibration_intercept observed_expected top_k_accuracy
    """,
    "search": """
        ndcg dcg mrr precision_at_k recall_at_k map_at_k hit_rate
    """,
    "marks": """
        mean_score
    """,
    "clusters": """
        homogeneity completeness v_measure rand adjusted_rand mutual_info normalized_mutual_info
        adjusted_mutual_info fowlkes_mallows purity
    """,
    "geometry": """
        silhouette davies_bouldin dunn calinski_harabasz inertia
    """,
}
FOLDER_OF = {name: folder for folder, names in _NAMES.items() for name in names.split()}
