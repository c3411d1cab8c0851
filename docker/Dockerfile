# docker build -t generate -f docker/Dockerfile .
ARG BASE=debian:bookworm-slim
# Blender's Python module has no wheel for Linux on ARM, so Apple silicon emulates x86-64.
FROM --platform=linux/amd64 ${BASE}

RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ca-certificates python3-venv \
        libgl1 libglib2.0-0 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 \
    && rm -rf /var/lib/apt/lists /var/cache/apt

COPY pyproject.toml constraints.txt docker/unneeded.txt /opt/multiorder/
# The optional secret is a CA bundle, for networks that inspect TLS.
RUN --mount=type=secret,id=ca,required=false \
    if [ -s /run/secrets/ca ]; then export SSL_CERT_FILE=/run/secrets/ca PIP_CERT=/run/secrets/ca; fi \
    && cd /opt/multiorder \
    && python3 -m venv /opt/venv && . /opt/venv/bin/activate \
    && pip install --quiet --no-cache-dir --constraint constraints.txt uv \
    && export UV_NO_CACHE=1 UV_CONSTRAINT=constraints.txt \
    && uv pip install --quiet --requirements pyproject.toml --extra blender --extra cluster --excludes unneeded.txt \
    && uv pip install --quiet --no-deps kubric-nightly \
    && uv pip uninstall --quiet uv

COPY multiorder /opt/multiorder/multiorder
COPY generators /opt/multiorder/generators
RUN chmod -R a+rX /opt/multiorder && mkdir -m 1777 /data

ENV PATH=/opt/venv/bin:$PATH PYTHONPATH=/opt/multiorder HOME=/tmp MULTIORDER_IN_CONTAINER=1
WORKDIR /data
ENTRYPOINT ["python", "-P", "-m", "generators"]
