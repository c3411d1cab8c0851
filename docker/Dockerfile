# docker build -t generate -f docker/Dockerfile .
ARG BASE=python:3.14-slim-bookworm
# Blender's Python module has no wheel for Linux on ARM, so Apple silicon emulates x86-64.
FROM --platform=linux/amd64 ${BASE}

# Debian's Python is Blender's.
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ca-certificates python3.11 \
        libgl1 libglib2.0-0 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 \
    && rm -rf /var/lib/apt/lists /var/cache/apt

COPY pyproject.toml constraints.txt docker/unneeded.txt /opt/multiorder/
COPY multiorder /opt/multiorder/multiorder
COPY generators /opt/multiorder/generators
# The optional secret is a CA bundle, for networks that inspect TLS.
RUN --mount=type=secret,id=ca,required=false \
    if [ -s /run/secrets/ca ]; then export SSL_CERT_FILE=/run/secrets/ca PIP_CERT=/run/secrets/ca; fi \
    && cd /opt/multiorder \
    && python3.14 -m venv /opt/venv && . /opt/venv/bin/activate \
    && pip install --quiet --no-cache-dir --constraint constraints.txt uv \
    && export UV_NO_CACHE=1 \
    && uv pip install --quiet --constraint constraints.txt --requirements pyproject.toml --extra cluster \
        --excludes unneeded.txt \
    && python -B -m generators.install \
    && uv pip uninstall --quiet pip && rm /opt/venv/bin/uv \
    && cd /opt/venv/blender/lib/*/site-packages && rm -r pybullet_data Cython \
    && find /opt/venv -type d -name tests -prune -exec rm -r {} + \
    && chmod -R a+rX /opt/multiorder /opt/venv/blender && mkdir -m 1777 /data

ENV PATH=/opt/venv/bin:$PATH PYTHONPATH=/opt/multiorder HOME=/tmp MULTIORDER_IN_CONTAINER=1
WORKDIR /data
ENTRYPOINT ["python", "-P", "-m", "generators"]
