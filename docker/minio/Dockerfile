# MinIO no longer publishes images. This is conda-forge's build, the same binary that native test runs use.
FROM mambaorg/micromamba:2
RUN micromamba install --yes --name base --override-channels --channel conda-forge minio-server=2025.01.20 curl \
    && micromamba clean --all --yes
USER root
RUN install -d -o "$MAMBA_USER" /data
USER $MAMBA_USER
ENV PATH=/opt/conda/bin:$PATH MINIO_UPDATE=off
EXPOSE 9000
CMD ["minio", "server", "/data"]
