# Builds on any Debian or Ubuntu image. The result holds only the program and its libraries.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /source
COPY . .
RUN ./dev build
RUN server/packaging/make_image_root.sh build/ledge /image && mkdir /empty

FROM scratch
COPY --from=build /image /
COPY --from=build --chown=65532:65532 /empty /data
USER 65532:65532
ENV PATH=/usr/bin LEDGE_LISTEN=0.0.0.0:7531 LEDGE_DATA=/data
VOLUME /data
EXPOSE 7531
# A probe needs no token, so it works however the server was given its secret.
HEALTHCHECK --interval=10s --timeout=5s CMD ["ledge", "call", "--probe", "hello"]
ENTRYPOINT ["ledge"]
CMD ["serve"]
