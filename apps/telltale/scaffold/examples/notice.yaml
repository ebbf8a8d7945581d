apiVersion: my-notices.example.com/v1
kind: Notice
metadata:
  name: welcome
spec:
  text: The cluster is upgraded on Sunday.
