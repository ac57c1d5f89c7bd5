# After `./bootstrap release`: docker build -f packaging/Dockerfile -t descent build/release
FROM debian:12-slim
ADD descent-*-linux-x86_64.tar.gz /opt/
RUN ln -s /opt/descent-*/bin/trainer /usr/local/bin/trainer
WORKDIR /work
ENTRYPOINT ["trainer"]
